//! The gateway's lines. The gateway has already checked who may send which.
//!
//! ```text
//! BUY 7 60 @ 205 PEAK 10 STOP 204      member 7 buys 60
//! SELL 7 20 @ 199 IMMEDIATE            or ALL
//! AMEND 31 40 @ 206
//! CANCEL 31
//! ```

use crate::{Order, OrderId, Price, Quantity, Refusal, Side, Validity};
use std::str::{FromStr, SplitWhitespace};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Message {
    Submit(Order),
    Amend { id: OrderId, quantity: Quantity, limit: Price },
    Cancel(OrderId),
}

impl FromStr for Message {
    type Err = Refusal;

    fn from_str(line: &str) -> Result<Message, Refusal> {
        let mut words = Words(line.split_whitespace());
        let message = match words.word() {
            "BUY" => Message::Submit(words.order(Side::Buy)?),
            "SELL" => Message::Submit(words.order(Side::Sell)?),
            "AMEND" => {
                let id = words.number()?;
                let (quantity, limit) = words.terms()?;
                Message::Amend { id, quantity, limit }
            }
            "CANCEL" => Message::Cancel(words.number()?),
            other => return Err(unreadable(other)),
        };
        words.exactly("")?;
        Ok(message)
    }
}

struct Words<'a>(SplitWhitespace<'a>);

impl<'a> Words<'a> {
    /// Empty at the end of the line.
    fn word(&mut self) -> &'a str {
        self.0.next().unwrap_or("")
    }

    fn exactly(&mut self, wanted: &str) -> Result<(), Refusal> {
        match self.word() {
            word if word == wanted => Ok(()),
            word => Err(unreadable(word)),
        }
    }

    fn number<T: FromStr>(&mut self) -> Result<T, Refusal> {
        let word = self.word();
        word.parse().map_err(|_| unreadable(word))
    }

    fn terms(&mut self) -> Result<(Quantity, Price), Refusal> {
        let quantity = self.number()?;
        self.exactly("@")?;
        Ok((quantity, self.number()?))
    }

    fn order(&mut self, side: Side) -> Result<Order, Refusal> {
        let member = self.number()?;
        let (quantity, limit) = self.terms()?;
        let mut order = Order::day(member, side, quantity, limit);
        loop {
            let is_day = order.validity == Validity::Day;
            order = match self.word() {
                "" => return Ok(order),
                "IMMEDIATE" if is_day => order.valid(Validity::Immediate),
                "ALL" if is_day => order.valid(Validity::AllOrNothing),
                "PEAK" if order.peak.is_none() => order.with_peak(self.number()?),
                "STOP" if order.stop.is_none() => order.with_stop(self.number()?),
                other => return Err(unreadable(other)),
            };
        }
    }
}

fn unreadable(word: &str) -> Refusal {
    Refusal::Unreadable(word.to_string())
}
