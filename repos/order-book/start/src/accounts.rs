use crate::{Member, Price, Trade};
use std::collections::BTreeMap;

/// What a member has from the session's trades.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Position {
    /// Negative if it has sold more than it has bought.
    pub held: i128,
    pub cash: i128,
    pub trades: usize,
}

impl Position {
    /// Its profit if it closed the position at this price.
    pub fn profit_at(&self, price: Price) -> i128 {
        self.cash + self.held * i128::from(price)
    }
}

#[derive(Debug, Default)]
pub struct Accounts {
    positions: BTreeMap<Member, Position>,
}

impl Accounts {
    pub fn of(&self, member: Member) -> Position {
        self.positions.get(&member).copied().unwrap_or_default()
    }

    pub fn settle(&mut self, trade: &Trade) {
        let quantity = i128::from(trade.quantity);
        for (member, bought) in [(trade.buyer, quantity), (trade.seller, -quantity)] {
            let position = self.positions.entry(member).or_default();
            position.held += bought;
            position.cash -= bought * i128::from(trade.price);
            position.trades += 1;
        }
    }
}
