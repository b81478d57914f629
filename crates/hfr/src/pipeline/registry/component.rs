//! What every synthesizer, extractor and matcher declares about itself.

use std::any::Any;
use std::fmt::Debug;

use hfr_store::Key;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;

/// The settings of a method that recipes can name. They are read from the table under its name.
pub trait Component: Serialize + DeserializeOwned + Debug + Send + Sync + 'static {
    /// Its name in recipes and in model files, such as `jdl-patch`.
    const NAME: &'static str;

    /// A hash of its own code, so that the cache never answers with what an older version computed.
    ///
    /// For a method in one file, use `Key::of_bytes(include_bytes!("that_file.rs"))`. The settings, the images, the
    /// weights and the pipeline's code are hashed for you.
    fn source() -> Key;

    /// What the pipeline must give it.
    fn needs(&self) -> Needs {
        Needs::default()
    }

    /// Rejects bad settings when a recipe is read, and so before any slow work.
    ///
    /// # Errors
    ///
    /// The error should name the setting, its value and what is allowed.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}

/// What a method needs from the pipeline. By default it needs nothing but real training images.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Needs {
    /// It runs on the chosen device, so its results are cached for that device alone.
    pub device: bool,
    /// It runs in libtorch, so a build without the `torch` feature rejects it before any work.
    pub libtorch: bool,
    /// A synthesizer trains for long, on one thread. It gets a folder for checkpoints, and its models are trained side
    /// by side and cached one by one.
    pub checkpoints: bool,
    /// An extractor must know where the eyes are in the frame.
    pub eyes: bool,
    /// A matcher learns from synthesized images. If not, it is shown none.
    pub synthesis: bool,
    /// A matcher learns from [unpaired photos](crate::pipeline::Unpaired) if there are any.
    pub unpaired: bool,
    /// Whether a matcher's branch may or must have a PCA.
    pub pca: Pca,
    /// A matcher is fitted once, to all maps of all the branches that name it. If not, it is fitted to each map.
    pub all_maps: bool,
    /// A matcher ignores the training images.
    pub no_training: bool,
}

/// What a matcher asks of its branch's `pca`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Pca {
    /// It works with or without.
    #[default]
    Optional,
    /// It holds square matrices of the features' size.
    Required,
    /// It needs the maps' layout, which a PCA would lose.
    Rejected,
}

/// A value that is stored under the name of its component.
pub trait HasName: erased_serde::Serialize + Any + Send + Sync {
    fn name(&self) -> &'static str;
}

/// A [`Component`] whose type is not known until a recipe is read.
pub trait AnyComponent: HasName {
    fn source(&self) -> Key;
    fn needs(&self) -> Needs;
    fn check(&self) -> Result<()>;
}

impl<T: Component> HasName for T {
    fn name(&self) -> &'static str {
        T::NAME
    }
}

impl<T: Component> AnyComponent for T {
    fn source(&self) -> Key {
        T::source()
    }

    fn needs(&self) -> Needs {
        Component::needs(self)
    }

    fn check(&self) -> Result<()> {
        Component::check(self)
    }
}
