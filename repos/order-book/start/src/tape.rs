use crate::{Price, Quantity, Trade};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Summary {
    pub low: Price,
    pub high: Price,
    pub last: Price,
    pub volume: Quantity,
    /// Weighted by quantity, and rounded half up.
    pub average: Price,
}

/// Every trade of the session, oldest first.
#[derive(Debug, Default)]
pub struct Tape {
    trades: Vec<Trade>,
}

impl Tape {
    pub fn print(&mut self, trade: Trade) {
        self.trades.push(trade);
    }

    pub fn all(&self) -> &[Trade] {
        &self.trades
    }

    pub fn summarise(&self) -> Option<Summary> {
        let last = self.trades.last()?.price;
        let prices = || self.trades.iter().map(|trade| trade.price);
        let volume: Quantity = self.trades.iter().map(|trade| trade.quantity).sum();
        let worth = |trade: &Trade| u128::from(trade.price) * u128::from(trade.quantity);
        let turnover: u128 = self.trades.iter().map(worth).sum();
        let average = (turnover + u128::from(volume / 2)) / u128::from(volume);
        Some(Summary {
            low: prices().min()?,
            high: prices().max()?,
            last,
            volume,
            average: average.try_into().ok()?,
        })
    }
}
