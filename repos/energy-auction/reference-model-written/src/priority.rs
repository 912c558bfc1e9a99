use crate::{Order, Side};
use std::cmp::Ordering;

/// `Less` if `a` stands in front of `b` in the queue of `side`.
pub fn compare(side: Side, a: &Order, b: &Order) -> Ordering {
    let by_price = match side {
        Side::Sell => a.price.cmp(&b.price),
        Side::Buy => b.price.cmp(&a.price),
    };
    by_price.then(a.ticket.cmp(&b.ticket))
}

/// Whether `order` keeps its place when it is amended to these terms.
pub fn keeps_place(order: &Order, price: i64, quantity: u64) -> bool {
    price == order.price && quantity <= order.quantity
}
