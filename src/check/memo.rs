//! Results remembered by content, so that no search runs twice.

use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::term::Map;

/// How many checks a result outlives without being asked for. Half-typed input and undo stay within it.
const KEPT_FOR: u32 = 64;

pub(super) struct Memo<K, V>(Mutex<Map<K, (V, u32)>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    fn entries(&self) -> MutexGuard<'_, Map<K, (V, u32)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, key: &K) -> Option<V> {
        let mut entries = self.entries();
        let (value, age) = entries.get_mut(key)?;
        *age = 0;
        Some(value.clone())
    }

    pub fn insert(&self, key: K, value: V) {
        self.entries().insert(key, (value, 0));
    }

    /// `compute` must depend on the key alone, since either of two threads may be the one to run it.
    pub fn get_or(&self, key: K, compute: impl FnOnce() -> V) -> V {
        self.get(&key).unwrap_or_else(|| {
            let value = compute();
            self.insert(key, value.clone());
            value
        })
    }

    /// Ends one check, and forgets what has long gone unused.
    pub fn age(&self) {
        self.entries().retain(|_, (_, age)| {
            *age += 1;
            *age <= KEPT_FOR
        });
    }
}
