//! The methods that recipes and model files can name.
//!
//! A method from any crate is one implementation and one call here, made before a recipe or a model is read. The
//! built-in methods are registered in the same way. The repository's `examples/outside-method` is a whole example.
//!
//! | To add | Implement [`Component`] and | Then call |
//! |---|---|---|
//! | An extractor | [`ExtractorParams`] | [`add_extractor`] |
//! | A matcher | [`Matcher`] | [`add_matcher`] |
//! | A synthesizer | [`SynthesizerParams`] | [`add_synthesizer`] |

mod component;
mod named;
pub(crate) mod source;

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use erased_serde::{Deserializer, deserialize};
use serde::{Deserialize, Serialize};

pub(crate) use component::{AnyComponent, HasName};
pub use component::{Component, Needs, Pca};
pub(crate) use named::Family;
pub use named::Named;

use super::features::AnyExtractor;
use super::matching::{AnyFitted, AnyMatcher, FittedBy};
use super::synthesis::{AnyModel, AnySynthesizer, ModelOf};
use super::{ExtractorParams, Matcher, SynthesizerParams};
use crate::{Error, Result};

/// The three kinds of method. Each has names of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// What `features.NAME` names.
    Extractor,
    /// What `matcher.NAME` names.
    Matcher,
    /// What `method.NAME` names.
    Synthesizer,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Extractor => "extractor",
            Self::Matcher => "matcher",
            Self::Synthesizer => "synthesizer",
        })
    }
}

type Read<T> = fn(&mut dyn Deserializer) -> erased_serde::Result<Arc<T>>;

struct Entry {
    kind: Kind,
    name: &'static str,
    owner: TypeId,
    /// A [`Read`] for its settings, and one for what it learns.
    readers: Vec<Box<dyn Any + Send + Sync>>,
}

#[derive(Default)]
pub(super) struct Registry(Vec<Entry>);

/// One for the process, since serde gives a type that is being read no context.
static REGISTRY: LazyLock<RwLock<Registry>> = LazyLock::new(|| {
    let mut registry = Registry::default();
    super::components::register(&mut registry).expect("the built-in names differ");
    registry.into()
});

impl Registry {
    pub(super) fn extractor<T: ExtractorParams>(&mut self) -> Result<()> {
        let settings: Read<dyn AnyExtractor> = |from| Ok(Arc::new(deserialize::<T>(from)?));
        self.add::<T>(Kind::Extractor, vec![Box::new(settings)])
    }

    pub(super) fn matcher<T: Matcher>(&mut self) -> Result<()> {
        let settings: Read<dyn AnyMatcher> = |from| Ok(Arc::new(deserialize::<T>(from)?));
        let fitted: Read<dyn AnyFitted> = |from| Ok(Arc::new(FittedBy::<T>(deserialize(from)?)));
        self.add::<T>(Kind::Matcher, vec![Box::new(settings), Box::new(fitted)])
    }

    pub(super) fn synthesizer<T: SynthesizerParams>(&mut self) -> Result<()> {
        let settings: Read<dyn AnySynthesizer> = |from| Ok(Arc::new(deserialize::<T>(from)?));
        let model: Read<dyn AnyModel> = |from| Ok(Arc::new(ModelOf::<T>(deserialize(from)?)));
        self.add::<T>(Kind::Synthesizer, vec![Box::new(settings), Box::new(model)])
    }

    fn add<T: Component>(&mut self, kind: Kind, readers: Vec<Box<dyn Any + Send + Sync>>) -> Result<()> {
        let (name, owner) = (T::NAME, TypeId::of::<T>());
        match self.find(kind, name) {
            Some(entry) if entry.owner != owner => return Err(Error::NameTaken { kind, name }),
            Some(_) => {}
            None => self.0.push(Entry { kind, name, owner, readers }),
        }
        Ok(())
    }

    fn find(&self, kind: Kind, name: &str) -> Option<&Entry> {
        self.0.iter().find(|entry| entry.kind == kind && entry.name == name)
    }
}

/// Lets recipes say `features.NAME`. Adding the same type again does nothing.
///
/// # Errors
///
/// [`Error::NameTaken`] if another extractor has its name.
pub fn add_extractor<T: ExtractorParams>() -> Result<()> {
    REGISTRY.write().unwrap_or_else(PoisonError::into_inner).extractor::<T>()
}

/// Lets recipes say `matcher.NAME`, and models that hold it be loaded. Adding the same type again does nothing.
///
/// # Errors
///
/// [`Error::NameTaken`] if another matcher has its name.
pub fn add_matcher<T: Matcher>() -> Result<()> {
    REGISTRY.write().unwrap_or_else(PoisonError::into_inner).matcher::<T>()
}

/// Lets recipes say `method.NAME`, and files that hold it be loaded. Adding the same type again does nothing.
///
/// # Errors
///
/// [`Error::NameTaken`] if another synthesizer has its name.
pub fn add_synthesizer<T: SynthesizerParams>() -> Result<()> {
    REGISTRY.write().unwrap_or_else(PoisonError::into_inner).synthesizer::<T>()
}

/// The registered names of one kind, in the order in which they were added.
pub fn names(kind: Kind) -> Vec<&'static str> {
    let registry = REGISTRY.read().unwrap_or_else(PoisonError::into_inner);
    registry.0.iter().filter(|entry| entry.kind == kind).map(|entry| entry.name).collect()
}

fn reader<T: Family + ?Sized>(name: &str) -> Option<Read<T>> {
    let registry = REGISTRY.read().unwrap_or_else(PoisonError::into_inner);
    registry.find(T::KIND, name)?.readers.iter().find_map(|reader| reader.downcast_ref().copied())
}
