use crate::codec::hash;

const BITS_PER_KEY: usize = 10;
const PROBES: u64 = 6;

/// A set that may claim a key it was never given, but never denies one that it was.
#[derive(Debug)]
pub struct Bloom {
    words: Vec<u64>,
}

impl Bloom {
    pub fn of<'a>(keys: impl ExactSizeIterator<Item = &'a str>) -> Bloom {
        let mut bloom = Bloom { words: vec![0; keys.len() * BITS_PER_KEY / 64 + 1] };
        for key in keys {
            for (word, mask) in bloom.probes(key) {
                bloom.words[word] |= mask;
            }
        }
        bloom
    }

    pub fn claims(&self, key: &str) -> bool {
        self.probes(key).all(|(word, mask)| self.words[word] & mask != 0)
    }

    fn probes(&self, key: &str) -> impl Iterator<Item = (usize, u64)> {
        let bits = self.words.len() as u64 * 64;
        let first = hash(key.as_bytes());
        let stride = first.rotate_left(31) | 1;
        (0..PROBES)
            .map(move |probe| first.wrapping_add(stride.wrapping_mul(probe)) % bits)
            .map(|bit| ((bit / 64) as usize, 1 << (bit % 64)))
    }
}
