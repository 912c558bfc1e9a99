use crate::{OrderId, Price, Quantity};
use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Refusal {
    BadPrice(Price),
    BadQuantity(Quantity),
    /// Only an order that can rest may have a peak.
    NeedlessPeak,
    OverLimit { room: Quantity },
    UnknownOrder(OrderId),
    Unreadable(String),
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::BadPrice(price) => write!(f, "{price} is not a price of this contract"),
            Refusal::BadQuantity(quantity) => write!(f, "{quantity} is not a number of lots"),
            Refusal::NeedlessPeak => write!(f, "only a day order can have a peak"),
            Refusal::OverLimit { room } => write!(f, "the member has room for only {room}"),
            Refusal::UnknownOrder(id) => write!(f, "order {id} is not open"),
            Refusal::Unreadable(word) => write!(f, "cannot read {word:?}"),
        }
    }
}

impl std::error::Error for Refusal {}
