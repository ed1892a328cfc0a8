//! Interning: equal values share one address for the life of the process.

use std::hash::{Hash, Hasher};
use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHasher};

use super::Map;

const SHARDS: usize = 16;

/// A shared value. Order and hash come from its content, never its address, so that no result
/// depends on which thread interned it first.
pub struct Interned<T: 'static>(&'static Entry<T>);

pub struct Entry<T> {
    hash: u64,
    value: T,
}

pub struct Table<T: 'static>([Mutex<Map<u64, Interned<T>>>; SHARDS]);

impl<T> Table<T> {
    pub const fn new() -> Self {
        Table([const { Mutex::new(Map::with_hasher(FxBuildHasher)) }; SHARDS])
    }

    /// The value that `key` describes; `make` builds it if no value `matches` yet.
    pub fn find_or_make(&self, key: &impl Hash, matches: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> Interned<T> {
        let mut hasher = FxHasher::default();
        key.hash(&mut hasher);
        let mut hash = hasher.finish();
        let mut shard = self.0[hash as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        // Colliding values move on within their shard, so that distinct values keep distinct hashes.
        while let Some(&found) = shard.get(&hash) {
            if matches(found.get()) {
                return found;
            }
            hash = hash.wrapping_add(SHARDS as u64);
        }
        let made = Interned(Box::leak(Box::new(Entry { hash, value: make() })));
        shard.insert(hash, made);
        made
    }

    pub fn intern(&self, value: T) -> Interned<T>
    where
        T: Hash + Eq + Clone,
    {
        self.find_or_make(&value, |other| *other == value, || value.clone())
    }
}

impl<T> Interned<T> {
    pub fn get(self) -> &'static T {
        &self.0.value
    }
}

impl<T> Clone for Interned<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Interned<T> {}

impl<T> PartialEq for Interned<T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T> Eq for Interned<T> {}

impl<T> Hash for Interned<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.0.hash);
    }
}

impl<T> Ord for Interned<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.hash.cmp(&other.0.hash)
    }
}

impl<T> PartialOrd for Interned<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}
