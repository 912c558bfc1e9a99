use crate::change::Edit;
use crate::Gravity;
use std::ops::Range;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Selection {
    pub anchor: usize,
    pub head: usize,
}

impl Selection {
    pub fn caret(offset: usize) -> Selection {
        Selection { anchor: offset, head: offset }
    }

    pub fn is_empty(&self) -> bool {
        self.anchor == self.head
    }

    pub fn range(&self) -> Range<usize> {
        self.anchor.min(self.head)..self.anchor.max(self.head)
    }

    pub(crate) fn after(self, edit: &Edit) -> Selection {
        Selection {
            anchor: edit.carry(self.anchor, Gravity::Right),
            head: edit.carry(self.head, Gravity::Right),
        }
    }
}
