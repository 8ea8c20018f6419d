//! A table that stores each value once, and numbers them in order.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

/// A walk keeps millions of values, so their numbers take four bytes and their hashes are not stored.
pub(super) struct Table<T> {
    values: Vec<T>,
    numbers: HashTable<u32>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { values: Vec::new(), numbers: HashTable::new() }
    }
}

impl<T: Hash + Eq> Table<T> {
    /// Its number, and whether it is new.
    #[inline]
    pub fn intern(&mut self, value: T) -> (usize, bool) {
        let Self { values, numbers } = self;
        let is_same = |&number: &u32| values[number as usize] == value;
        let rehash = |&number: &u32| FxBuildHasher.hash_one(&values[number as usize]);
        match numbers.entry(FxBuildHasher.hash_one(&value), is_same, rehash) {
            Entry::Occupied(known) => (*known.get() as usize, false),
            Entry::Vacant(place) => {
                place.insert(values.len() as u32);
                values.push(value);
                (values.len() - 1, true)
            }
        }
    }

    /// Numbers a value that [`Self::intern`] will never be asked for.
    pub fn push(&mut self, value: T) -> usize {
        self.values.push(value);
        self.values.len() - 1
    }
}

impl<T: Hash + Eq> FromIterator<T> for Table<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut table = Self::default();
        values.into_iter().for_each(|value| _ = table.intern(value));
        table
    }
}

impl<T> std::ops::Deref for Table<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.values
    }
}
