use crate::book::Book;
use crate::Side;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fill {
    pub order: String,
    pub quantity: u64,
}

/// Hands out `volume`, in priority order, among the orders of one side that accept `price`.
pub fn allocate(book: &Book, side: Side, price: i64, volume: u64) -> Vec<Fill> {
    let mut left = volume;
    let mut fills = Vec::new();
    for order in book.queue(side).into_iter().filter(|order| order.accepts(price)) {
        if left == 0 {
            break;
        }
        let quantity = order.quantity.min(left);
        left -= quantity;
        fills.push(Fill { order: order.id.clone(), quantity });
    }
    fills
}
