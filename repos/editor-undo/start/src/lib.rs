//! The text buffer of an editor.

mod buffer;
mod change;
mod commands;
mod document;
mod file;
mod gap;
mod history;
mod keys;
mod lines;
mod marks;
mod motion;
mod search;
mod selection;
mod view;

pub use buffer::Buffer;
pub use commands::Command;
pub use keys::Key;
pub use lines::Position;
pub use marks::Gravity;
pub use motion::Motion;
pub use search::Query;
pub use selection::Selection;
pub use view::{Row, Viewport};

#[derive(Debug, Clone, Copy)]
pub struct Settings {
    pub history_limit: usize,
    pub pause_ms: u64,
    pub indent_width: usize,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { history_limit: 200, pause_ms: 1000, indent_width: 4 }
    }
}

/// An offset beyond the end of the text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct OutOfRange(pub usize);

impl std::fmt::Display for OutOfRange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "offset {} is beyond the end of the text", self.0)
    }
}

impl std::error::Error for OutOfRange {}
