pub type OrderId = u64;
pub type Member = u32;
pub type Price = u64;
pub type Quantity = u64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Buy,
    Sell,
}

impl Side {
    pub fn opposite(self) -> Side {
        match self {
            Side::Buy => Side::Sell,
            Side::Sell => Side::Buy,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Validity {
    Day,
    Immediate,
    AllOrNothing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Order {
    pub member: Member,
    pub side: Side,
    pub limit: Price,
    /// What is still open.
    pub quantity: Quantity,
    pub validity: Validity,
    pub peak: Option<Quantity>,
    pub stop: Option<Price>,
}

impl Order {
    pub fn day(member: Member, side: Side, quantity: Quantity, limit: Price) -> Order {
        Order { member, side, limit, quantity, validity: Validity::Day, peak: None, stop: None }
    }

    pub fn valid(self, validity: Validity) -> Order {
        Order { validity, ..self }
    }

    pub fn with_peak(self, peak: Quantity) -> Order {
        Order { peak: Some(peak), ..self }
    }

    pub fn with_stop(self, stop: Price) -> Order {
        Order { stop: Some(stop), ..self }
    }

    /// Whether it would trade at this price.
    pub(crate) fn accepts(&self, price: Price) -> bool {
        match self.side {
            Side::Buy => price <= self.limit,
            Side::Sell => price >= self.limit,
        }
    }

    /// The most that it can show.
    pub(crate) fn slice(&self) -> Quantity {
        self.peak.map_or(self.quantity, |peak| peak.min(self.quantity))
    }
}
