use std::ops::Range;

/// Characters on two stacks that meet where the last edit was made, so that edits near it are cheap.
#[derive(Debug, Default)]
pub struct GapBuffer {
    before: Vec<char>,
    /// In reverse order.
    after: Vec<char>,
}

impl GapBuffer {
    pub fn len(&self) -> usize {
        self.before.len() + self.after.len()
    }

    pub fn get(&self, offset: usize) -> Option<char> {
        match self.before.get(offset) {
            Some(&c) => Some(c),
            None => self.len().checked_sub(offset + 1).map(|back| self.after[back]),
        }
    }

    /// Returns what was in the range.
    pub fn splice(&mut self, range: Range<usize>, text: &str) -> String {
        self.move_gap(range.end);
        let removed = self.before.drain(range.start..).collect();
        self.before.extend(text.chars());
        removed
    }

    fn move_gap(&mut self, offset: usize) {
        if offset < self.before.len() {
            self.after.extend(self.before.drain(offset..).rev());
        } else {
            let staying = self.len() - offset;
            self.before.extend(self.after.drain(staying..).rev());
        }
    }
}
