#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Buy,
    Sell,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Order {
    pub id: String,
    pub side: Side,
    /// Cents per MWh.
    pub price: i64,
    /// MWh.
    pub quantity: u64,
    /// Drawn from the book's counter when the order joins the queue.
    pub(crate) ticket: u64,
}

impl Order {
    /// Whether the order is willing to trade at `price`.
    pub fn accepts(&self, price: i64) -> bool {
        match self.side {
            Side::Buy => price <= self.price,
            Side::Sell => price >= self.price,
        }
    }
}
