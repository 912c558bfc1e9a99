use crate::{Order, Side};
use std::cmp::Ordering;

/// `Less` if `a` stands in front of `b` in the queue of `side`.
pub fn compare(side: Side, a: &Order, b: &Order) -> Ordering {
    let ordering = (a.price, a.ticket).cmp(&(b.price, b.ticket));
    match side {
        Side::Sell => ordering,
        Side::Buy => ordering.reverse(),
    }
}

/// Whether `order` keeps its place when it is amended to these terms.
pub fn keeps_place(order: &Order, price: i64, quantity: u64) -> bool {
    price == order.price && quantity <= order.quantity
}
