//! The day-ahead auction of an energy exchange.

mod allocation;
mod book;
mod clearing;
mod journal;
mod message;
mod order;
mod priority;
mod session;
mod time;

pub use allocation::Fill;
pub use clearing::Outcome;
pub use order::{Order, Side};
pub use session::{Rejection, Session};

/// The text that could not be read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ParseError(pub String);
