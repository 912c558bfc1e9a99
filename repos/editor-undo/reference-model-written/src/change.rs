use crate::marks::Displaced;
use crate::Gravity;
use std::ops::Range;

/// A replacement that is yet to be made.
#[derive(Debug, Clone)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn of(range: Range<usize>, text: &str) -> Edit {
        Edit { range, text: text.to_string() }
    }

    pub fn is_idle(&self) -> bool {
        self.range.is_empty() && self.text.is_empty()
    }

    /// Where an offset is once the edit has been made.
    pub fn carry(&self, offset: usize, gravity: Gravity) -> usize {
        let Range { start, end } = self.range;
        let text_end = start + self.text.chars().count();
        match gravity {
            _ if offset < start => offset,
            _ if offset > end => text_end + (offset - end),
            Gravity::Left => start,
            Gravity::Right => text_end,
        }
    }
}

/// The kinds of keystroke that add up to one step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Run {
    Typing,
    Backspacing,
    Deleting,
}

/// A replacement that has been made, with all that it takes to revert it.
#[derive(Debug)]
pub struct Change {
    pub at: usize,
    pub removed: String,
    pub inserted: String,
    pub displaced: Vec<Displaced>,
}

impl Change {
    pub fn forward(&self) -> Edit {
        Edit::of(self.at..self.at + self.removed.chars().count(), &self.inserted)
    }

    pub fn backward(&self) -> Edit {
        Edit::of(self.at..self.at + self.inserted.chars().count(), &self.removed)
    }
}
