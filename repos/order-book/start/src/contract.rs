use crate::{Order, Price, Quantity, Refusal, Validity};

#[derive(Debug, Clone, Copy)]
pub struct Contract {
    pub tick: Price,
    pub lot: Quantity,
    /// For each member.
    pub max_open: Quantity,
}

impl Default for Contract {
    fn default() -> Contract {
        Contract { tick: 1, lot: 1, max_open: 100_000 }
    }
}

impl Contract {
    /// `open` is the member's open quantity without this order.
    pub(crate) fn admit(&self, order: &Order, open: Quantity) -> Result<(), Refusal> {
        for price in [Some(order.limit), order.stop].into_iter().flatten() {
            if !is_multiple(price, self.tick) {
                return Err(Refusal::BadPrice(price));
            }
        }
        for quantity in [Some(order.quantity), order.peak].into_iter().flatten() {
            if !is_multiple(quantity, self.lot) {
                return Err(Refusal::BadQuantity(quantity));
            }
        }
        if order.peak.is_some() && order.validity != Validity::Day {
            return Err(Refusal::NeedlessPeak);
        }
        let room = self.max_open.saturating_sub(open);
        if order.quantity > room {
            return Err(Refusal::OverLimit { room });
        }
        Ok(())
    }
}

fn is_multiple(amount: u64, unit: u64) -> bool {
    amount > 0 && amount.checked_rem(unit) == Some(0)
}
