use crate::{Member, Order, OrderId, Price, Quantity, Side, Trade};
use std::collections::BTreeMap;

/// The orders that wait outside the book.
#[derive(Debug, Default)]
pub struct Stops {
    waiting: BTreeMap<OrderId, (Price, Order)>,
}

impl Stops {
    pub fn park(&mut self, id: OrderId, stop: Price, order: Order) {
        self.waiting.insert(id, (stop, Order { stop: None, ..order }));
    }

    pub fn withdraw(&mut self, id: OrderId) -> Option<Order> {
        self.waiting.remove(&id).map(|(_, order)| order)
    }

    pub fn waiting_of(&self, member: Member) -> Quantity {
        self.waiting
            .values()
            .filter(|(_, order)| order.member == member)
            .map(|(_, order)| order.quantity)
            .sum()
    }

    /// Takes out the stops that the trades of one incoming order have triggered.
    pub fn release(&mut self, trades: &[Trade]) -> Vec<(OrderId, Order)> {
        let prices = || trades.iter().map(|trade| trade.price);
        let (Some(low), Some(high)) = (prices().min(), prices().max()) else {
            return Vec::new();
        };
        let mut released = Vec::new();
        self.waiting.retain(|&id, &mut (stop, order)| {
            let triggered = reaches(low, stop, order.side) || reaches(high, stop, order.side);
            if triggered {
                released.push((id, order));
            }
            !triggered
        });
        released
    }
}

fn reaches(price: Price, stop: Price, side: Side) -> bool {
    match side {
        Side::Buy => price >= stop,
        Side::Sell => price <= stop,
    }
}
