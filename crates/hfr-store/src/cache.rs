use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hfr_base::write_beside;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use crate::atomic::open_lock_file;
use crate::memory::Memory;
use crate::{Container, Error, Key, Result};

const ENTRY: Container = Container { kind: "cache entry", magic: *b"HFRCACHE", version: 1 };

/// Entries sit in a folder of their own, so that clearing cannot touch a user's files.
const ENTRIES: &str = "hfr-stages";

/// Finished stages, each in a file named by its [`Key`]. Any number of processes may share one.
///
/// The default cache is switched off: it stores nothing and finds nothing.
#[derive(Debug, Clone, Default)]
pub struct Cache {
    root: Option<PathBuf>,
    memory: Option<Arc<Memory>>,
}

/// The room that one stage takes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StageSize {
    /// The stage's name.
    pub stage: String,
    /// How many files it has.
    pub files: u64,
    /// Their total size.
    pub bytes: u64,
}

/// A folder for the checkpoints of one long computation, which no other process uses while this lives.
#[derive(Debug)]
pub struct Workspace {
    /// The folder.
    pub path: PathBuf,
    _lock: File,
}

impl Cache {
    /// A cache under `folder`, which is made when first written to.
    pub fn at(folder: &Path) -> Self {
        Self { root: Some(folder.join(ENTRIES)), memory: None }
    }

    /// A cache that writes nothing to disk, and stops storing when it holds `bytes`.
    pub fn in_memory(bytes: usize) -> Self {
        Self { root: None, memory: Some(Arc::new(Memory::new(bytes))) }
    }

    /// Whether it stores nothing.
    pub fn is_off(&self) -> bool {
        self.root.is_none() && self.memory.is_none()
    }

    /// The stored value. A damaged entry counts as missing.
    pub fn get<T: DeserializeOwned>(&self, stage: &str, key: &Key) -> Option<T> {
        if let Some(memory) = &self.memory {
            return memory.get(key.and(stage));
        }
        let path = self.entry(stage, key).filter(|path| path.exists())?;
        let (stored_key, value): (Key, T) = ENTRY
            .load(&path)
            .inspect_err(|_| tracing::warn!("recomputing the damaged cache entry {}", path.display()))
            .ok()?
            .0;
        (stored_key == *key).then_some(value)
    }

    /// Whether an entry exists, without reading it.
    pub fn contains(&self, stage: &str, key: &Key) -> bool {
        self.memory.as_ref().is_some_and(|memory| memory.contains(key.and(stage)))
            || self.entry(stage, key).is_some_and(|path| path.exists())
    }

    /// Stores a value. It is not synced to disk, since the checksum catches what a power cut leaves.
    pub fn put<T: Serialize>(&self, stage: &str, key: &Key, value: &T) -> Result<()> {
        if let Some(memory) = &self.memory {
            memory.put(key.and(stage), value);
        }
        let Some(path) = self.entry(stage, key) else { return Ok(()) };
        (path.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| write_beside(&path, |file| ENTRY.write(file, &(key, value))))
            .and_then(|partial| Ok(partial.persist(&path).map(drop)?))
            .map_err(Error::io("write", &path))
    }

    /// The stored value, or else `compute`'s, which is then stored.
    pub fn get_or_compute<T: Serialize + DeserializeOwned, E: From<Error>>(
        &self,
        stage: &str,
        key: &Key,
        compute: impl FnOnce() -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        if let Some(value) = self.get(stage, key) {
            return Ok(value);
        }
        let value = compute()?;
        self.put(stage, key, &value)?;
        Ok(value)
    }

    /// The value of each key. `compute` gets the places of those that are missing, and gives theirs in order.
    pub fn get_or_compute_each<T: Serialize + DeserializeOwned + Send + Sync, E: From<Error>>(
        &self,
        stage: &str,
        keys: &[Key],
        compute: impl FnOnce(&[usize]) -> std::result::Result<Vec<T>, E>,
    ) -> std::result::Result<Vec<T>, E> {
        let stored: Vec<Option<T>> = keys.par_iter().map(|key| self.get(stage, key)).collect();
        let missing: Vec<usize> = (0..keys.len()).filter(|&place| stored[place].is_none()).collect();
        let computed = if missing.is_empty() { Vec::new() } else { compute(&missing)? };
        assert_eq!(computed.len(), missing.len(), "`compute` gives a value for each place");
        missing
            .par_iter()
            .zip(&computed)
            .try_for_each(|(&place, value)| self.put(stage, &keys[place], value))?;
        let mut computed = computed.into_iter();
        Ok(stored.into_iter().filter_map(|value| value.or_else(|| computed.next())).collect())
    }

    /// Waits for sole use of the checkpoint folder of `key`. Only a cache on disk has one.
    pub fn workspace(&self, key: &Key) -> Result<Option<Workspace>> {
        let Some(root) = &self.root else { return Ok(None) };
        let path = root.join("checkpoints").join(format!("{key:.16}"));
        let lock = open_lock_file(&path.join("lock"))?;
        // Checkpoints are replaced atomically, so on a file system without locks work is only repeated.
        lock.lock().ok();
        Ok(Some(Workspace { _lock: lock, path }))
    }

    /// The size of each stage, by name.
    pub fn sizes(&self) -> Vec<StageSize> {
        let stages = self
            .root
            .iter()
            .flat_map(|root| WalkDir::new(root).min_depth(1).max_depth(1).sort_by_file_name());
        stages
            .flatten()
            .map(|stage| {
                let files = WalkDir::new(stage.path()).into_iter().flatten().flat_map(|file| file.metadata());
                let sizes: Vec<u64> = files.filter(|file| file.is_file()).map(|file| file.len()).collect();
                let stage = stage.file_name().to_string_lossy().into_owned();
                StageSize { stage, files: sizes.len() as u64, bytes: sizes.iter().sum() }
            })
            .collect()
    }

    /// Deletes every entry, and nothing else in the folder.
    pub fn clear(&self) -> Result<()> {
        match &self.root {
            Some(root) if root.exists() => fs::remove_dir_all(root).map_err(Error::io("clear", root)),
            _ => Ok(()),
        }
    }

    fn entry(&self, stage: &str, key: &Key) -> Option<PathBuf> {
        Some(self.root.as_ref()?.join(stage).join(format!("{key:.2}")).join(key.to_string()))
    }
}
