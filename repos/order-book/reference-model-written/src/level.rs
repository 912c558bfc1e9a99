use crate::{Order, OrderId, Quantity};
use std::collections::VecDeque;

#[derive(Debug, Clone, Copy)]
pub struct Resting {
    pub id: OrderId,
    pub order: Order,
    pub shown: Quantity,
}

/// The queue at one price.
#[derive(Debug, Default)]
pub struct Level {
    queue: VecDeque<Resting>,
    shown: Quantity,
}

impl Level {
    pub fn is_vacant(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn on_show(&self) -> Quantity {
        self.shown
    }

    /// From the front.
    pub fn orders(&self) -> impl Iterator<Item = &Resting> {
        self.queue.iter()
    }

    pub fn join(&mut self, id: OrderId, order: Order) {
        let shown = order.slice();
        self.shown += shown;
        self.queue.push_back(Resting { id, order, shown });
    }

    pub fn leave(&mut self, id: OrderId) -> Option<Order> {
        let place = self.queue.iter().position(|resting| resting.id == id)?;
        let resting = self.queue.remove(place)?;
        self.shown -= resting.shown;
        Some(resting.order)
    }

    /// Trades with the order at the front, for no more than it shows. Gives its id if that completes it.
    pub fn consume(&mut self, quantity: Quantity) -> Option<OrderId> {
        let front = self.queue.front_mut()?;
        front.order.quantity -= quantity;
        front.shown -= quantity;
        self.shown -= quantity;
        if front.shown > 0 {
            return None;
        }
        let Resting { id, order, .. } = self.queue.pop_front()?;
        if order.quantity == 0 {
            return Some(id);
        }
        self.join(id, order);
        None
    }

    pub fn shrink(&mut self, id: OrderId, quantity: Quantity) {
        if let Some(resting) = self.queue.iter_mut().find(|resting| resting.id == id) {
            self.shown -= resting.shown;
            resting.order.quantity = quantity;
            resting.shown = resting.shown.min(quantity);
            self.shown += resting.shown;
        }
    }
}
