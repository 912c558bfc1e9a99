use crate::book::Book;
use crate::{Order, Side};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fill {
    pub order: String,
    pub quantity: u64,
}

/// Hands out `volume` among the orders of one side.
pub fn allocate(book: &Book, side: Side, price: i64, volume: u64) -> Vec<Fill> {
    let mut left = volume;
    let mut fills = Vec::new();
    for order in merit_order(book, side, price) {
        if left == 0 {
            break;
        }
        let quantity = order.quantity.min(left);
        left -= quantity;
        fills.push(Fill { order: order.id.clone(), quantity });
    }
    fills
}

/// The orders that accept `price`, along the supply or demand curve.
fn merit_order(book: &Book, side: Side, price: i64) -> Vec<&Order> {
    let mut orders = book.queue(side);
    orders.retain(|order| order.accepts(price));
    orders.sort_by_key(|order| order.price);
    if side == Side::Buy {
        orders.reverse();
    }
    orders
}
