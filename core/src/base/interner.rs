//! Numbering distinct keys, such as positions, in the order that they first appear.

use glam::DVec3;

/// A key for an [`Interner`]. All 32 bits of its hash must be well mixed.
pub(crate) trait InternKey: Copy + PartialEq {
    fn hash(&self) -> u32;
}

/// 2⁶⁴ divided by the golden ratio, which is the multiplier of Fibonacci hashing.
const GOLDEN_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
/// A second odd number with well mixed bits.
const SECOND_SEED: u64 = 0xd1b5_4a32_d192_ed03;
/// The number of keys whose slots are fetched together.
const BATCH_KEYS: usize = 64;

/// Mixes two words into one, by folding the halves of their product.
#[inline]
fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ GOLDEN_MULTIPLIER) * u128::from(b ^ SECOND_SEED);
    product as u64 ^ (product >> 64) as u64
}

impl InternKey for [u32; 3] {
    #[inline]
    fn hash(&self) -> u32 {
        let mixed = fold(
            u64::from(self[0]) | u64::from(self[1]) << 32,
            u64::from(self[2]),
        );
        (mixed.wrapping_mul(GOLDEN_MULTIPLIER) >> 32) as u32
    }
}

impl InternKey for [u64; 3] {
    #[inline]
    fn hash(&self) -> u32 {
        // Round floats differ only in their top bits, so those are rotated into the low half.
        let mixed = fold(
            fold(self[0].rotate_left(32), self[1]),
            self[2].rotate_left(32),
        );
        (mixed.wrapping_mul(GOLDEN_MULTIPLIER) >> 32) as u32
    }
}

/// This fraction of a cell is added to coordinates before they are rounded to a grid. It keeps
/// round numbers off the cells' borders.
pub const GRID_OFFSET: f64 = 0.4142;

/// Returns a key that is equal for equal positions. Adding zero turns −0 into 0.
#[inline]
pub(crate) fn position_key(position: DVec3) -> [u64; 3] {
    (position + 0.0).to_array().map(f64::to_bits)
}

/// A hash table that gives each distinct key the next index.
///
/// It uses linear probing over 32-bit slots. That is a third the size of a general hash map, which
/// keeps a million vertices within the cache.
pub(crate) struct Interner<K> {
    /// Each slot is zero if it is empty. Otherwise its low bits hold a key's index plus one, and
    /// the bits that those leave spare hold the top of the key's hash. The length is a power of
    /// two.
    slots: Vec<u32>,
    /// The keys, by index.
    pub keys: Vec<K>,
}

impl<K: InternKey> Interner<K> {
    pub fn with_capacity(keys: usize) -> Self {
        Self {
            slots: vec![0; (keys * 2).next_power_of_two().max(16)],
            keys: Vec::with_capacity(keys),
        }
    }

    pub fn into_keys(self) -> Vec<K> {
        self.keys
    }

    /// Returns the slot that holds the key, or the empty one where it belongs.
    #[inline(always)]
    fn probe(&self, key: &K, hash: u32) -> usize {
        let mask = self.slots.len() as u32 - 1;
        let mut at = hash & mask;
        loop {
            let slot = self.slots[at as usize];
            // The key itself is read only if the top bits of the hashes agree.
            if slot == 0 || ((slot ^ hash) <= mask && self.keys[(slot & mask) as usize - 1] == *key)
            {
                return at as usize;
            }
            at = (at + 1) & mask;
        }
    }

    /// Returns the key's index, if it has one.
    #[inline]
    pub fn get(&self, key: K) -> Option<u32> {
        (self.slots[self.probe(&key, key.hash())] & (self.slots.len() as u32 - 1)).checked_sub(1)
    }

    /// Returns the key's index, and gives it the next one if it is new.
    #[inline(always)]
    pub fn index(&mut self, key: K) -> u32 {
        let hash = key.hash();
        let at = self.probe(&key, hash);
        let mask = self.slots.len() as u32 - 1;
        if self.slots[at] != 0 {
            return (self.slots[at] & mask) - 1;
        }
        self.keys.push(key);
        self.slots[at] = hash & !mask | self.keys.len() as u32;
        // The table is kept at most five eighths full.
        if self.keys.len() * 8 > self.slots.len() * 5 {
            self.grow();
        }
        self.keys.len() as u32 - 1
    }

    /// Appends the index of each key to `indices`. Touching a batch's slots first lets their cache
    /// misses overlap.
    pub fn index_all(&mut self, keys: &[K], indices: &mut Vec<u32>) {
        for batch in keys.chunks(BATCH_KEYS) {
            let mask = self.slots.len() - 1;
            std::hint::black_box(batch.iter().fold(0, |touched, key| {
                touched ^ self.slots[key.hash() as usize & mask]
            }));
            for &key in batch {
                indices.push(self.index(key));
            }
        }
    }

    #[cold]
    fn grow(&mut self) {
        self.slots = vec![0; self.slots.len() * 2];
        let mask = self.slots.len() as u32 - 1;
        for (index, key) in self.keys.iter().enumerate() {
            let mut at = (key.hash() & mask) as usize;
            while self.slots[at] != 0 {
                at = (at + 1) & mask as usize;
            }
            self.slots[at] = key.hash() & !mask | (index as u32 + 1);
        }
    }
}
