//! The traits that every method implements, and the enums that choose one at run time.

use std::str::FromStr;

use hfr_data::Image;
use serde::{Deserialize, Serialize};

use crate::{Error, Pairs, Patches, Result};

/// A fitted model that synthesizes images in another modality.
pub trait Synthesizer: Send {
    /// Synthesizes one image for each input, which must have the training size. Inputs may be grey or RGB,
    /// and outputs have the training targets' channels.
    ///
    /// An output does not depend on the other inputs, but one large batch is faster than many small ones.
    fn synthesize(&self, inputs: &[&Image]) -> Result<Vec<Image>>;
}

/// The parameters of a synthesis method.
pub trait Fit {
    /// What fitting gives.
    type Model: Synthesizer;

    /// Learns to turn sources into targets.
    fn fit(&self, pairs: &Pairs, seed: u64) -> Result<Self::Model>;

    /// Synthesizes every training source in such a way that no target of its own subject has any influence.
    ///
    /// Unless a method can do better, each of [`Pairs::folds`] is synthesized by a model fitted on the other.
    fn synthesize_held_out(&self, pairs: &Pairs, seed: u64) -> Result<Vec<Image>> {
        pairs.synthesize_by_folds(seed, |fold| {
            self.fit(&pairs.select(&fold.train), seed)?.synthesize(&pairs.select(&fold.held_out).sources)
        })
    }

    /// The patch geometry, if the method works on patches.
    fn patches_mut(&mut self) -> Option<&mut Patches> {
        None
    }
}

impl Method {
    /// The same method on other patches. One that has no patches is unchanged.
    #[must_use]
    pub fn with_patches(mut self, patches: Patches) -> Self {
        if let Some(own) = self.patches_mut() {
            *own = patches;
        }
        self
    }

    /// The patch geometry, if the method works on patches.
    pub fn patches(&self) -> Option<Patches> {
        self.clone().patches_mut().copied()
    }
}

impl FromStr for Method {
    type Err = Error;

    /// The method of this name, in any case, with its default parameters.
    fn from_str(name: &str) -> Result<Self> {
        let found = Self::all().into_iter().find(|method| method.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::UnknownMethod { name: name.to_owned() })
    }
}

impl std::fmt::Display for Method {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(self.name())
    }
}

/// Declares [`Method`] and [`Model`] from one list of parameter types, each exported by the crate root.
macro_rules! methods {
    ($($(#[$gate:meta])* $params:ident = $name:literal,)*) => {
        /// Any synthesis method, with its parameters.
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        pub enum Method {
            $(
                $(#[$gate])*
                #[doc = concat!("See [`", stringify!($params), "`](crate::", stringify!($params), ").")]
                #[serde(rename = $name)]
                $params(crate::$params),
            )*
        }

        /// Any fitted synthesizer.
        #[derive(Debug, Clone, Serialize, Deserialize)]
        pub enum Model {
            $(
                $(#[$gate])*
                #[doc = concat!("Fitted by [`", stringify!($params), "`](crate::", stringify!($params), ").")]
                #[serde(rename = $name)]
                $params(Box<<crate::$params as Fit>::Model>),
            )*
        }

        impl Method {
            /// The names of all methods, in the AJL paper's order.
            pub const NAMES: &[&str] = &[$($(#[$gate])* $name,)*];

            /// Every method with its default parameters, in the order of [`Self::NAMES`].
            pub fn all() -> Vec<Self> {
                vec![$($(#[$gate])* Self::$params(Default::default()),)*]
            }

            /// The method's short lower-case name.
            pub fn name(&self) -> &'static str {
                match self {
                    $($(#[$gate])* Self::$params(_) => $name,)*
                }
            }

            /// See [`Fit::fit`].
            pub fn fit(&self, pairs: &Pairs, seed: u64) -> Result<Model> {
                Ok(match self {
                    $($(#[$gate])* Self::$params(params) => Model::$params(Box::new(Fit::fit(params, pairs, seed)?)),)*
                })
            }

            /// See [`Fit::synthesize_held_out`].
            pub fn synthesize_held_out(&self, pairs: &Pairs, seed: u64) -> Result<Vec<Image>> {
                match self {
                    $($(#[$gate])* Self::$params(params) => Fit::synthesize_held_out(params, pairs, seed),)*
                }
            }

            fn patches_mut(&mut self) -> Option<&mut Patches> {
                match self {
                    $($(#[$gate])* Self::$params(params) => Fit::patches_mut(params),)*
                }
            }
        }

        impl Model {
            /// The name of the method that fitted it.
            pub fn name(&self) -> &'static str {
                match self {
                    $($(#[$gate])* Self::$params(_) => $name,)*
                }
            }
        }

        impl Synthesizer for Model {
            fn synthesize(&self, inputs: &[&Image]) -> Result<Vec<Image>> {
                match self {
                    $($(#[$gate])* Self::$params(model) => Synthesizer::synthesize(&**model, inputs),)*
                }
            }
        }
    };
}

methods! {
    Rslcr = "rslcr",
    Lle = "lle",
    Mrf = "mrf",
    Mwf = "mwf",
    Sfs = "sfs",
    Sre = "sre",
    Svr = "svr",
    Pix2pix = "pix2pix",
}
