use crate::accounts::Accounts;
use crate::book::Book;
use crate::feed::Feed;
use crate::stops::Stops;
use crate::tape::Tape;
use crate::{candles, matching, Candle, Contract, Event, Member, Message, Order, OrderId};
use crate::{Position, Price, Quantity, Reason, Refusal, Side, Summary};
use std::collections::VecDeque;

#[derive(Debug, Default)]
pub struct Exchange {
    contract: Contract,
    last_id: OrderId,
    book: Book,
    stops: Stops,
    feed: Feed,
    tape: Tape,
    accounts: Accounts,
}

impl Exchange {
    pub fn open(contract: Contract) -> Exchange {
        Exchange { contract, ..Exchange::default() }
    }

    /// Accepted orders are numbered from 1.
    pub fn submit(&mut self, order: Order) -> Result<(OrderId, Vec<Event>), Refusal> {
        self.contract.admit(&order, self.open_quantity(order.member))?;
        self.last_id += 1;
        let id = self.last_id;
        if let Some(stop) = order.stop {
            self.stops.park(id, stop, order);
            return Ok((id, Vec::new()));
        }
        Ok((id, self.enter(id, order)))
    }

    pub fn amend(
        &mut self,
        id: OrderId,
        quantity: Quantity,
        limit: Price,
    ) -> Result<Vec<Event>, Refusal> {
        let old = self.book.lookup(id).ok_or(Refusal::UnknownOrder(id))?;
        let order = Order { quantity, limit, ..old };
        self.contract.admit(&order, self.open_quantity(old.member) - old.quantity)?;
        if limit == old.limit && quantity <= old.quantity {
            self.book.reduce(id, quantity);
            return Ok(self.feed.publish(&mut self.book));
        }
        self.book.pull(id);
        Ok(self.enter(id, order))
    }

    pub fn cancel(&mut self, id: OrderId) -> Result<Vec<Event>, Refusal> {
        let found = self.book.pull(id).or_else(|| self.stops.withdraw(id));
        let Order { quantity, .. } = found.ok_or(Refusal::UnknownOrder(id))?;
        let mut events = vec![Event::Cancelled { id, quantity, reason: Reason::Requested }];
        events.extend(self.feed.publish(&mut self.book));
        Ok(events)
    }

    /// Acts on one line from the gateway.
    pub fn handle(&mut self, line: &str) -> Result<Vec<Event>, Refusal> {
        match line.parse()? {
            Message::Submit(order) => self.submit(order).map(|(_, events)| events),
            Message::Amend { id, quantity, limit } => self.amend(id, quantity, limit),
            Message::Cancel(id) => self.cancel(id),
        }
    }

    /// Prices and the quantities shown at them, the best first.
    pub fn depth(&self, side: Side) -> Vec<(Price, Quantity)> {
        self.book.ladder(side).map(|(price, level)| (price, level.on_show())).collect()
    }

    pub fn open_quantity(&self, member: Member) -> Quantity {
        self.book.resting_of(member) + self.stops.waiting_of(member)
    }

    pub fn position(&self, member: Member) -> Position {
        self.accounts.of(member)
    }

    /// Of the whole session, if anything has traded.
    pub fn summary(&self) -> Option<Summary> {
        self.tape.summarise()
    }

    /// The session in bars of this volume each.
    pub fn candles(&self, volume: Quantity) -> Vec<Candle> {
        candles::by_volume(self.tape.all(), volume)
    }

    fn enter(&mut self, id: OrderId, order: Order) -> Vec<Event> {
        let mut events = Vec::new();
        let mut line = VecDeque::from(self.run(id, order, &mut events));
        while let Some((id, order)) = line.pop_front() {
            events.push(Event::Triggered(id));
            line.extend(self.run(id, order, &mut events));
        }
        events.extend(self.feed.publish(&mut self.book));
        events
    }

    /// Gives the stops that the order triggered.
    fn run(&mut self, id: OrderId, order: Order, events: &mut Vec<Event>) -> Vec<(OrderId, Order)> {
        let outcome = matching::execute(&mut self.book, id, order);
        for &trade in &outcome.trades {
            self.tape.print(trade);
            self.accounts.settle(&trade);
            events.push(Event::Traded(trade));
        }
        events.extend(outcome.cancellation);
        self.stops.release(&outcome.trades)
    }
}
