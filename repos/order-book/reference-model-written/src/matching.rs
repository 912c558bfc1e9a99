//! Takes one incoming order through the book.

use crate::book::Book;
use crate::level::Resting;
use crate::{Event, Order, OrderId, Quantity, Reason, Side, Trade, Validity};

#[derive(Debug, Default)]
pub struct Outcome {
    pub trades: Vec<Trade>,
    pub cancellation: Option<Event>,
}

pub fn execute(book: &mut Book, id: OrderId, mut order: Order) -> Outcome {
    let cancel = |quantity, reason| Some(Event::Cancelled { id, quantity, reason });
    let mut outcome = Outcome::default();
    if order.validity == Validity::AllOrNothing && available(book, &order) < order.quantity {
        outcome.cancellation = cancel(order.quantity, Reason::Unfilled);
        return outcome;
    }
    while let Some(resting) = counterpart(book, &order) {
        if resting.order.member == order.member {
            outcome.cancellation = cancel(order.quantity, Reason::SelfTrade);
            return outcome;
        }
        let trade = strike(id, &order, &resting);
        book.hit((resting.order.side, trade.price), trade.quantity);
        order.quantity -= trade.quantity;
        outcome.trades.push(trade);
        if order.quantity == 0 {
            return outcome;
        }
    }
    match order.validity {
        Validity::Day => book.rest(id, order),
        _ => outcome.cancellation = cancel(order.quantity, Reason::Unfilled),
    }
    outcome
}

fn counterpart(book: &Book, order: &Order) -> Option<Resting> {
    book.foremost(order.side.opposite()).filter(|resting| order.accepts(resting.order.limit))
}

fn strike(id: OrderId, order: &Order, resting: &Resting) -> Trade {
    let (buyer, seller) = match order.side {
        Side::Buy => (order.member, resting.order.member),
        Side::Sell => (resting.order.member, order.member),
    };
    Trade {
        incoming: id,
        resting: resting.id,
        buyer,
        seller,
        price: resting.order.limit,
        quantity: order.quantity.min(resting.shown),
    }
}

/// How much the order could trade.
fn available(book: &Book, order: &Order) -> Quantity {
    let mut total: Quantity = 0;
    for (price, level) in book.ladder(order.side.opposite()) {
        if !order.accepts(price) {
            break;
        }
        let mut reserves: Quantity = 0;
        for resting in level.orders() {
            if resting.order.member == order.member {
                // New peaks at this price would join behind the member's own order, out of reach.
                return total;
            }
            total = total.saturating_add(resting.shown);
            reserves = reserves.saturating_add(resting.order.quantity - resting.shown);
        }
        total = total.saturating_add(reserves);
    }
    total
}
