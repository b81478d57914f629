//! A component's settings or fitted state, stored as `{ NAME = VALUE }`.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use hfr_store::Key;
use serde::de::{DeserializeSeed, Error, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::component::{AnyComponent, HasName, Needs};
use super::{Kind, Read};
use crate::Result;

/// The trait objects that the registry can read by name.
pub trait Family: HasName {
    const KIND: Kind;
    fn as_any(&self) -> &dyn Any;
}

/// Any registered method of one kind, with its settings. Clones share them.
pub struct Named<T: ?Sized>(pub(crate) Arc<T>);

impl<T: Family + ?Sized> Named<T> {
    /// The method's name in recipes.
    pub fn name(&self) -> &'static str {
        self.0.name()
    }

    /// The settings, if they are of this type.
    pub fn downcast<S: Any>(&self) -> Option<&S> {
        self.0.as_any().downcast_ref()
    }

    /// Reads the method of this name, in any case, with its default settings.
    ///
    /// # Errors
    ///
    /// If no such method is registered, or it has a setting with no default.
    pub fn with_defaults(name: &str) -> Result<Self> {
        let table = toml::Table::from_iter([(name.to_lowercase(), toml::Table::new().into())]);
        crate::pipeline::recipe::parse_table(name, table)
    }
}

impl<T: Family + AnyComponent + ?Sized> Named<T> {
    /// What it needs from the pipeline.
    pub fn needs(&self) -> Needs {
        self.0.needs()
    }

    /// A hash of its name, its settings and its code.
    pub fn key(&self) -> Key {
        self.0.source().and(self)
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.0.check()
    }

    /// Fails in a build that lacks what it runs on.
    pub(crate) fn check_build(&self) -> Result<()> {
        match self.needs().libtorch && !cfg!(feature = "torch") {
            true => Err(crate::Error::NoLibtorch { what: self.name() }),
            false => Ok(()),
        }
    }
}

impl<T: ?Sized> Clone for Named<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T: Family + ?Sized> PartialEq for Named<T> {
    fn eq(&self, other: &Self) -> bool {
        Key::of(self) == Key::of(other)
    }
}

impl<T: Family + ?Sized> fmt::Debug for Named<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} `{}`", T::KIND, self.name())
    }
}

impl<T: Family + ?Sized> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        struct Erased<'a, T: ?Sized>(&'a T);
        impl<T: HasName + ?Sized> Serialize for Erased<'_, T> {
            fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                erased_serde::serialize(self.0, serializer)
            }
        }
        let mut map = serializer.serialize_map(Some(1))?;
        map.serialize_entry(self.name(), &Erased(&*self.0))?;
        map.end()
    }
}

impl<'de, T: Family + ?Sized> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(ByName(PhantomData))
    }
}

struct ByName<T: ?Sized>(PhantomData<T>);

impl<'de, T: Family + ?Sized> Visitor<'de> for ByName<T> {
    type Value = Named<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "one {} with its settings, as in NAME = {{}}", T::KIND)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> std::result::Result<Named<T>, A::Error> {
        let name: String = map.next_key()?.ok_or_else(|| A::Error::invalid_length(0, &self))?;
        let read = super::reader::<T>(&name).ok_or_else(|| {
            let names = super::names(T::KIND).join("`, `");
            A::Error::custom(format!(
                "unknown {} `{name}`, expected one of the registered `{names}`",
                T::KIND
            ))
        })?;
        let value = map.next_value_seed(Reader(read))?;
        match map.next_key::<String>()? {
            Some(_) => Err(A::Error::invalid_length(2, &self)),
            None => Ok(Named(value)),
        }
    }
}

struct Reader<T: ?Sized>(Read<T>);

impl<'de, T: ?Sized> DeserializeSeed<'de> for Reader<T> {
    type Value = Arc<T>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> std::result::Result<Arc<T>, D::Error> {
        // TOML adds lines that say where, and its outer error says so again.
        let first_line = |error: erased_serde::Error| error.to_string().lines().take(1).collect::<String>();
        self.0(&mut <dyn erased_serde::Deserializer>::erase(deserializer))
            .map_err(|error| D::Error::custom(first_line(error)))
    }
}
