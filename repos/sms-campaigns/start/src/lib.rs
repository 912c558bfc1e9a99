//! Templates, segments and billing for bulk text messages.

mod account;
mod billing;
mod campaign;
mod contact;
mod encoding;
mod filters;
mod gsm;
mod segment;
mod smart;
mod template;

pub use account::{Account, Submission};
pub use billing::{quote, Quote, Tariff};
pub use campaign::{Batch, Campaign, Message, Skip};
pub use contact::Contact;
pub use encoding::Encoding;

pub const MAX_PARTS: usize = 10;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Error {
    BadNumber(String),
    BadTemplate(String),
    NoRoute(String),
    TooLong { to: String, parts: usize },
    InsufficientFunds { needed: u64, balance: u64 },
}
