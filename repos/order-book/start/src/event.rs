use crate::{Member, OrderId, Price, Quantity, Side};
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Trade {
    pub incoming: OrderId,
    pub resting: OrderId,
    pub buyer: Member,
    pub seller: Member,
    pub price: Price,
    pub quantity: Quantity,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// By its member.
    Requested,
    /// It was not allowed to rest.
    Unfilled,
    SelfTrade,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    Traded(Trade),
    /// A stop is coming in.
    Triggered(OrderId),
    Cancelled { id: OrderId, quantity: Quantity, reason: Reason },
    Depth { side: Side, price: Price, shown: Quantity },
}

impl Event {
    /// Whether it may be sent to members other than those concerned.
    pub fn is_public(&self) -> bool {
        matches!(self, Event::Traded(_) | Event::Depth { .. })
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Event::Traded(trade) => write!(f, "TRADE {} @ {}", trade.quantity, trade.price),
            Event::Triggered(id) => write!(f, "TRIGGERED {id}"),
            Event::Cancelled { id, quantity, reason } => {
                write!(f, "CANCELLED {id} {quantity} {reason:?}")
            }
            Event::Depth { side: Side::Buy, price, shown } => write!(f, "BID {shown} @ {price}"),
            Event::Depth { side: Side::Sell, price, shown } => write!(f, "ASK {shown} @ {price}"),
        }
    }
}
