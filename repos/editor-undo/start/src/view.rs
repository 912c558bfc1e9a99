//! What a window needs in order to draw a buffer.

use crate::{Buffer, Position};
use std::ops::Range;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    pub line: usize,
    pub text: String,
    /// In columns.
    pub highlight: Option<Range<usize>>,
    /// The names of the marks on this line, for the gutter.
    pub marks: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Viewport {
    pub top: usize,
    pub height: usize,
}

impl Viewport {
    /// Scrolls as little as it takes to show the cursor.
    pub fn reveal(&mut self, buffer: &Buffer) {
        let line = buffer.cursor().line;
        self.top = self.top.clamp(line.saturating_sub(self.height.saturating_sub(1)), line);
    }

    pub fn rows(&self, buffer: &Buffer) -> Vec<Row> {
        let bottom = buffer.document().line_count().min(self.top + self.height);
        (self.top..bottom).map(|line| row(buffer, line)).collect()
    }
}

fn row(buffer: &Buffer, line: usize) -> Row {
    let document = buffer.document();
    let Range { start, end } = document.line(line);
    let selected = buffer.selection().range();
    let column = |offset: usize| offset.clamp(start, end) - start;
    let marks = document.marks.listed().filter(|(_, offset)| (start..=end).contains(offset));
    Row {
        line,
        text: document.slice(start..end),
        highlight: Some(column(selected.start)..column(selected.end)).filter(|r| !r.is_empty()),
        marks: marks.map(|(name, _)| name.to_string()).collect(),
    }
}

impl Buffer {
    pub fn title(&self, file_name: &str) -> String {
        format!("{}{file_name}", if self.is_modified() { "*" } else { "" })
    }

    /// For people, so it counts from 1.
    pub fn status(&self) -> String {
        let Position { line, column } = self.cursor();
        let place = format!("Ln {}, Col {}", line + 1, column + 1);
        match self.selection().range().len() {
            0 => place,
            count => format!("{place} ({count} selected)"),
        }
    }
}
