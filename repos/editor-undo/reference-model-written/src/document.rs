use crate::change::{Change, Edit};
use crate::gap::GapBuffer;
use crate::lines::LineIndex;
use crate::marks::Marks;
use crate::{OutOfRange, Position};
use std::ops::Range;

/// The text, and everything that has to follow it.
#[derive(Debug, Default)]
pub struct Document {
    chars: GapBuffer,
    lines: LineIndex,
    pub marks: Marks,
}

impl Document {
    pub fn holding(text: &str) -> Document {
        let mut document = Document::default();
        document.apply(Edit::of(0..0, text));
        document
    }

    pub fn end(&self) -> usize {
        self.chars.len()
    }

    pub fn checked(&self, offset: usize) -> Result<usize, OutOfRange> {
        (offset <= self.end()).then_some(offset).ok_or(OutOfRange(offset))
    }

    pub fn char_at(&self, offset: usize) -> Option<char> {
        self.chars.get(offset)
    }

    pub fn char_before(&self, offset: usize) -> Option<char> {
        self.chars.get(offset.checked_sub(1)?)
    }

    pub fn slice(&self, range: Range<usize>) -> String {
        range.map_while(|offset| self.chars.get(offset)).collect()
    }

    pub fn line_count(&self) -> usize {
        self.lines.count()
    }

    pub fn position(&self, offset: usize) -> Position {
        self.lines.position(offset)
    }

    /// Without its line break. A line beyond the last is empty, at the end of the text.
    pub fn line(&self, line: usize) -> Range<usize> {
        let start = self.lines.start(line).unwrap_or(self.end());
        start..self.lines.start(line + 1).map_or(self.end(), |next| next - 1)
    }

    /// The blanks that a line starts with.
    pub fn indentation(&self, line: usize) -> Range<usize> {
        let Range { start, end } = self.line(line);
        let is_text = |&offset: &usize| !matches!(self.char_at(offset), Some(' ' | '\t'));
        start..(start..end).find(is_text).unwrap_or(end)
    }

    pub fn apply(&mut self, edit: Edit) -> Change {
        let removed = self.chars.splice(edit.range.clone(), &edit.text);
        self.lines.update(&edit.range, &edit.text);
        let displaced = self.marks.follow(&edit);
        Change { at: edit.range.start, removed, inserted: edit.text, displaced }
    }

    pub fn revert(&mut self, change: &Change) {
        self.apply(change.backward());
        self.marks.restore(&change.displaced);
    }
}
