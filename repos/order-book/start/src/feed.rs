use crate::book::Book;
use crate::{Event, Price, Quantity};
use std::collections::BTreeMap;

/// Tells the screens what has changed.
#[derive(Debug, Default)]
pub struct Feed {
    published: BTreeMap<Price, Quantity>,
}

impl Feed {
    pub fn publish(&mut self, book: &mut Book) -> Vec<Event> {
        let mut events = Vec::new();
        for (side, price) in book.drain_touched() {
            let shown = book.shown_at((side, price));
            let before = match shown {
                0 => self.published.remove(&price),
                _ => self.published.insert(price, shown),
            };
            if before.unwrap_or(0) != shown {
                events.push(Event::Depth { side, price, shown });
            }
        }
        events
    }
}
