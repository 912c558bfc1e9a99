use crate::{priority, Order, Side};

/// The open orders of one delivery hour.
#[derive(Debug, Default)]
pub struct Book {
    orders: Vec<Order>,
    tickets: u64,
}

impl Book {
    pub fn place(&mut self, id: &str, side: Side, price: i64, quantity: u64) {
        let ticket = self.draw_ticket();
        self.orders.push(Order { id: id.to_string(), side, price, quantity, ticket });
    }

    /// Returns whether the order was open.
    pub fn amend(&mut self, id: &str, price: i64, quantity: u64) -> bool {
        let Some(index) = self.position(id) else {
            return false;
        };
        if !priority::keeps_place(&self.orders[index], price, quantity) {
            self.orders[index].ticket = self.draw_ticket();
        }
        self.orders[index].price = price;
        self.orders[index].quantity = quantity;
        true
    }

    /// Returns whether the order was open.
    pub fn cancel(&mut self, id: &str) -> bool {
        self.position(id).map(|index| self.orders.swap_remove(index)).is_some()
    }

    pub fn queue(&self, side: Side) -> Vec<&Order> {
        let mut queue: Vec<&Order> = self.orders.iter().filter(|o| o.side == side).collect();
        queue.sort_unstable_by(|a, b| priority::compare(side, a, b));
        queue
    }

    /// The distinct prices of both sides, lowest first.
    pub fn prices(&self) -> Vec<i64> {
        let mut prices: Vec<i64> = self.orders.iter().map(|order| order.price).collect();
        prices.sort_unstable();
        prices.dedup();
        prices
    }

    /// The volume on `side` that is willing to trade at `price`.
    pub fn volume_at(&self, side: Side, price: i64) -> u64 {
        self.orders.iter().filter(|o| o.side == side && o.accepts(price)).map(|o| o.quantity).sum()
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.orders.iter().position(|order| order.id == id)
    }

    fn draw_ticket(&mut self) -> u64 {
        self.tickets += 1;
        self.tickets
    }
}
