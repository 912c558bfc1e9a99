use crate::{Price, Quantity, Trade};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Candle {
    pub open: Price,
    pub high: Price,
    pub low: Price,
    pub close: Price,
    pub volume: Quantity,
}

impl Candle {
    fn starting(price: Price) -> Candle {
        Candle { open: price, high: price, low: price, close: price, volume: 0 }
    }

    fn include(&mut self, price: Price, quantity: Quantity) {
        self.high = self.high.max(price);
        self.low = self.low.min(price);
        self.close = price;
        self.volume += quantity;
    }
}

/// A trade may be split between candles. The last candle may be short, and a volume of 0 gives none.
pub fn by_volume(trades: &[Trade], volume: Quantity) -> Vec<Candle> {
    let mut candles: Vec<Candle> = Vec::new();
    if volume == 0 {
        return candles;
    }
    for trade in trades {
        let mut left = trade.quantity;
        while left > 0 {
            match candles.last_mut().filter(|candle| candle.volume < volume) {
                Some(candle) => {
                    let part = left.min(volume - candle.volume);
                    candle.include(trade.price, part);
                    left -= part;
                }
                None => candles.push(Candle::starting(trade.price)),
            }
        }
    }
    candles
}
