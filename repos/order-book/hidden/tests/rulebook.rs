use order_book::Side::{Buy, Sell};
use order_book::Validity::{AllOrNothing, Day, Immediate};
use order_book::{Contract, Event, Exchange, Order, Reason, Refusal, Side, Trade};
use std::collections::{BTreeMap, VecDeque};

/// The events of the last line, parted by commas.
fn after(lines: &str) -> String {
    let mut exchange = Exchange::default();
    let mut events = Vec::new();
    for line in lines.split(", ") {
        events = exchange.handle(line).unwrap();
    }
    events.iter().map(Event::to_string).collect::<Vec<_>>().join(", ")
}

#[test]
fn all_or_nothing_cannot_reach_a_reserve_that_goes_behind_its_own_member() {
    assert_eq!(after("SELL 1 50 @ 200 PEAK 10, SELL 2 5 @ 200, BUY 2 11 @ 200 ALL"), "CANCELLED 3 11 Unfilled");
}

#[test]
fn all_or_nothing_takes_what_is_shown_ahead_of_its_own_member() {
    assert_eq!(after("SELL 1 50 @ 200 PEAK 10, SELL 2 5 @ 200, BUY 2 10 @ 200 ALL"), "TRADE 10 @ 200");
}

#[test]
fn all_or_nothing_reaches_reserves_at_a_better_price_than_its_own_members() {
    assert_eq!(
        after("SELL 1 15 @ 200 PEAK 10, SELL 2 5 @ 201, BUY 2 15 @ 201 ALL"),
        "TRADE 10 @ 200, TRADE 5 @ 200, ASK 0 @ 200"
    );
}

#[test]
fn a_falling_burst_triggers_stops_on_both_sides_oldest_first() {
    assert_eq!(
        after("BUY 1 1 @ 202, BUY 1 1 @ 200, SELL 2 1 @ 210 STOP 200, BUY 3 1 @ 190 STOP 202, SELL 4 2 @ 200"),
        "TRADE 1 @ 202, TRADE 1 @ 200, TRIGGERED 3, TRIGGERED 4, BID 1 @ 190, BID 0 @ 200, BID 0 @ 202, ASK 1 @ 210"
    );
}

#[test]
fn reducing_an_iceberg_does_not_fill_its_peak_again() {
    assert_eq!(after("SELL 1 50 @ 200 PEAK 10, BUY 2 7 @ 200, AMEND 1 42 @ 200"), "");
}

#[test]
fn reducing_an_iceberg_beyond_its_reserve_shows_less() {
    assert_eq!(after("SELL 1 50 @ 200 PEAK 10, BUY 2 7 @ 200, AMEND 1 2 @ 200"), "ASK 2 @ 200");
}

#[test]
fn a_price_that_changes_sides_is_published_on_both() {
    assert_eq!(after("SELL 1 5 @ 200, BUY 2 10 @ 200"), "TRADE 5 @ 200, BID 5 @ 200, ASK 0 @ 200");
}

#[test]
fn a_price_that_changed_sides_is_withdrawn() {
    assert_eq!(after("SELL 1 5 @ 200, BUY 2 8 @ 200, CANCEL 2"), "CANCELLED 2 3 Requested, BID 0 @ 200");
}

const MAX_OPEN: u64 = 70;

/// The README, with every resting order in one list by time: its id, what is open and what is shown.
#[derive(Clone, Default)]
struct Model {
    last_id: u64,
    resting: Vec<(u64, Order, u64)>,
    stops: Vec<(u64, Order)>,
    held: [i128; 4],
    volume: u64,
}

impl Model {
    fn shown(&self) -> BTreeMap<(Side, u64), u64> {
        let mut shown = BTreeMap::new();
        for (_, order, quantity) in &self.resting {
            *shown.entry((order.side, order.limit)).or_default() += quantity;
        }
        shown
    }

    fn open(&self, member: u32) -> u64 {
        let orders = self.resting.iter().map(|r| r.1).chain(self.stops.iter().map(|s| s.1));
        orders.filter(|order| order.member == member).map(|order| order.quantity).sum()
    }

    fn rest(&mut self, id: u64, order: Order) {
        if order.quantity > 0 {
            self.resting.push((id, order, order.quantity.min(order.peak.unwrap_or(u64::MAX))));
        }
    }

    fn trade(&mut self, id: u64, mut order: Order) -> Vec<Event> {
        let cancelled = |quantity, reason| Event::Cancelled { id, quantity, reason };
        if order.validity == AllOrNothing {
            let trial = self.clone().trade(id, order.valid(Immediate));
            if matches!(trial.last(), Some(Event::Cancelled { .. })) {
                return vec![cancelled(order.quantity, Reason::Unfilled)];
            }
        }
        let cost = |price: u64| if order.side == Buy { price as i64 } else { -(price as i64) };
        let mut events = Vec::new();
        while order.quantity > 0 {
            let others = self.resting.iter().enumerate().filter(|(_, r)| r.1.side != order.side);
            let best = others.map(|(at, r)| (cost(r.1.limit), at)).min();
            let Some((_, at)) = best.filter(|best| best.0 <= cost(order.limit)) else { break };
            let (resting, other, shown) = &mut self.resting[at];
            if other.member == order.member {
                events.push(cancelled(order.quantity, Reason::SelfTrade));
                return events;
            }
            let quantity = order.quantity.min(*shown);
            let (buyer, seller) =
                if order.side == Buy { (order.member, other.member) } else { (other.member, order.member) };
            let price = other.limit;
            events.push(Event::Traded(Trade { incoming: id, resting: *resting, buyer, seller, price, quantity }));
            self.held[buyer as usize] += i128::from(quantity);
            self.held[seller as usize] -= i128::from(quantity);
            self.volume += quantity;
            order.quantity -= quantity;
            other.quantity -= quantity;
            *shown -= quantity;
            if *shown == 0 {
                let (id, other, _) = self.resting.remove(at);
                self.rest(id, other);
            }
        }
        if order.validity == Day {
            self.rest(id, order);
        } else if order.quantity > 0 {
            events.push(cancelled(order.quantity, Reason::Unfilled));
        }
        events
    }

    fn enter(&mut self, id: u64, order: Order) -> Vec<Event> {
        let mut events = Vec::new();
        let mut line = VecDeque::from([(id, order)]);
        while let Some((id, order)) = line.pop_front() {
            events.extend(order.stop.map(|_| Event::Triggered(id)));
            let caused = self.trade(id, Order { stop: None, ..order });
            for (id, waiting) in std::mem::take(&mut self.stops) {
                let triggers = |event: &Event| match event {
                    Event::Traded(trade) if waiting.side == Buy => Some(trade.price) >= waiting.stop,
                    Event::Traded(trade) => Some(trade.price) <= waiting.stop,
                    _ => false,
                };
                if caused.iter().any(triggers) {
                    line.push_back((id, waiting));
                } else {
                    self.stops.push((id, waiting));
                }
            }
            events.extend(caused);
        }
        events
    }

    fn submit(&mut self, order: Order) -> Result<Vec<Event>, Refusal> {
        let room = MAX_OPEN - self.open(order.member);
        if order.quantity > room {
            return Err(Refusal::OverLimit { room });
        }
        self.last_id += 1;
        if order.stop.is_some() {
            self.stops.push((self.last_id, order));
            return Ok(Vec::new());
        }
        Ok(self.enter(self.last_id, order))
    }

    fn amend(&mut self, id: u64, quantity: u64, limit: u64) -> Result<Vec<Event>, Refusal> {
        let at = self.resting.iter().position(|r| r.0 == id).ok_or(Refusal::UnknownOrder(id))?;
        let (_, old, shown) = self.resting[at];
        let room = MAX_OPEN - self.open(old.member) + old.quantity;
        if quantity > room {
            return Err(Refusal::OverLimit { room });
        }
        let order = Order { quantity, limit, ..old };
        if limit == old.limit && quantity <= old.quantity {
            self.resting[at] = (id, order, shown.min(quantity));
            return Ok(Vec::new());
        }
        self.resting.remove(at);
        Ok(self.enter(id, order))
    }

    fn cancel(&mut self, id: u64) -> Result<Vec<Event>, Refusal> {
        let mut orders = self.resting.iter().map(|r| (r.0, r.1)).chain(self.stops.iter().copied());
        let (_, order) = orders.find(|order| order.0 == id).ok_or(Refusal::UnknownOrder(id))?;
        self.resting.retain(|r| r.0 != id);
        self.stops.retain(|s| s.0 != id);
        Ok(vec![Event::Cancelled { id, quantity: order.quantity, reason: Reason::Requested }])
    }
}

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) % bound
    }

    fn order(&mut self) -> Order {
        let (side, lowest) = [(Buy, 198), (Sell, 200)][self.below(2) as usize];
        let order = Order::day(self.below(4) as u32, side, 1 + self.below(16), lowest + self.below(4));
        let order = match self.below(10) {
            0 => order.valid(Immediate),
            1 | 2 => Order { limit: if side == Buy { 202 } else { 199 }, ..order.valid(AllOrNothing) },
            3..=6 => order.with_peak(1 + self.below(5)),
            _ => order,
        };
        Order { stop: (self.below(4) == 0).then(|| 198 + self.below(6)), ..order }
    }
}

#[test]
fn random_sessions_follow_the_readme() {
    for seed in 0..80 {
        let mut dice = Dice(seed);
        let mut exchange = Exchange::open(Contract { max_open: MAX_OPEN, ..Contract::default() });
        let mut model = Model::default();
        for step in 0..80 {
            let before = model.shown();
            let any_id = 1 + dice.below(model.last_id + 1);
            let (got, mut want) = match dice.below(10) {
                0 => (exchange.cancel(any_id), model.cancel(any_id)),
                1 => {
                    let (quantity, limit) = (1 + dice.below(16), 198 + dice.below(6));
                    (exchange.amend(any_id, quantity, limit), model.amend(any_id, quantity, limit))
                }
                2 | 3 if !model.resting.is_empty() => {
                    let (id, old, _) = model.resting[dice.below(model.resting.len() as u64) as usize];
                    let quantity = 1 + dice.below(old.quantity + 1);
                    (exchange.amend(id, quantity, old.limit), model.amend(id, quantity, old.limit))
                }
                _ => {
                    let order = dice.order();
                    (exchange.submit(order).map(|(_, events)| events), model.submit(order))
                }
            };
            let now = model.shown();
            if let Ok(events) = &mut want {
                for slot @ (side, price) in [Buy, Sell].into_iter().flat_map(|s| (198..204).map(move |p| (s, p))) {
                    if before.get(&slot) != now.get(&slot) {
                        events.push(Event::Depth { side, price, shown: now.get(&slot).copied().unwrap_or(0) });
                    }
                }
            }
            assert_eq!(got, want, "seed {seed}, step {step}");
            let depth = |side| now.iter().filter(move |(slot, _)| slot.0 == side).map(|(slot, &shown)| (slot.1, shown));
            assert_eq!(exchange.depth(Buy), depth(Buy).rev().collect::<Vec<_>>(), "seed {seed}, step {step}");
            assert_eq!(exchange.depth(Sell), depth(Sell).collect::<Vec<_>>(), "seed {seed}, step {step}");
        }
        for member in 0..4 {
            assert_eq!(exchange.open_quantity(member), model.open(member), "seed {seed}");
            assert_eq!(exchange.position(member).held, model.held[member as usize], "seed {seed}");
        }
        assert_eq!(exchange.summary().map_or(0, |summary| summary.volume), model.volume, "seed {seed}");
    }
}
