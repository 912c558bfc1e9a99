//! The matching engine for one contract.

mod accounts;
mod book;
mod candles;
mod contract;
mod error;
mod event;
mod exchange;
mod feed;
mod level;
mod matching;
mod order;
mod stops;
mod tape;
mod wire;

pub use accounts::Position;
pub use candles::Candle;
pub use contract::Contract;
pub use error::Refusal;
pub use event::{Event, Reason, Trade};
pub use exchange::Exchange;
pub use order::{Member, Order, OrderId, Price, Quantity, Side, Validity};
pub use tape::Summary;
pub use wire::Message;
