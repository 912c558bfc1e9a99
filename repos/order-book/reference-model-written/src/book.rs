use crate::level::{Level, Resting};
use crate::{Member, Order, OrderId, Price, Quantity, Side};
use std::collections::{BTreeMap, BTreeSet};

/// One price on one side.
pub type Slot = (Side, Price);

/// The resting orders. No level in it is vacant.
#[derive(Debug, Default)]
pub struct Book {
    levels: BTreeMap<Slot, Level>,
    slots: BTreeMap<OrderId, Slot>,
    touched: BTreeSet<Slot>,
}

impl Book {
    /// The best price first.
    pub fn ladder(&self, side: Side) -> Box<dyn Iterator<Item = (Price, &Level)> + '_> {
        let rising = self
            .levels
            .range((side, Price::MIN)..=(side, Price::MAX))
            .map(|(&(_, price), level)| (price, level));
        match side {
            Side::Buy => Box::new(rising.rev()),
            Side::Sell => Box::new(rising),
        }
    }

    /// The order that is next to trade on this side.
    pub fn foremost(&self, side: Side) -> Option<Resting> {
        self.ladder(side).next()?.1.orders().next().copied()
    }

    pub fn lookup(&self, id: OrderId) -> Option<Order> {
        let level = self.levels.get(self.slots.get(&id)?)?;
        level.orders().find(|resting| resting.id == id).map(|resting| resting.order)
    }

    pub fn shown_at(&self, slot: Slot) -> Quantity {
        self.levels.get(&slot).map_or(0, Level::on_show)
    }

    pub fn resting_of(&self, member: Member) -> Quantity {
        self.levels
            .values()
            .flat_map(Level::orders)
            .filter(|resting| resting.order.member == member)
            .map(|resting| resting.order.quantity)
            .sum()
    }

    pub fn rest(&mut self, id: OrderId, order: Order) {
        let slot = (order.side, order.limit);
        self.slots.insert(id, slot);
        self.change(slot, |level| level.join(id, order));
    }

    pub fn pull(&mut self, id: OrderId) -> Option<Order> {
        let slot = self.slots.remove(&id)?;
        self.change(slot, |level| level.leave(id))
    }

    pub fn reduce(&mut self, id: OrderId, quantity: Quantity) {
        if let Some(&slot) = self.slots.get(&id) {
            self.change(slot, |level| level.shrink(id, quantity));
        }
    }

    /// Trades with the order at the front of a level.
    pub fn hit(&mut self, slot: Slot, quantity: Quantity) {
        if let Some(completed) = self.change(slot, |level| level.consume(quantity)) {
            self.slots.remove(&completed);
        }
    }

    /// The slots that may have changed since this was last called.
    pub fn drain_touched(&mut self) -> BTreeSet<Slot> {
        std::mem::take(&mut self.touched)
    }

    fn change<T>(&mut self, slot: Slot, action: impl FnOnce(&mut Level) -> T) -> T {
        let level = self.levels.entry(slot).or_default();
        let outcome = action(level);
        if level.is_vacant() {
            self.levels.remove(&slot);
        }
        self.touched.insert(slot);
        outcome
    }
}
