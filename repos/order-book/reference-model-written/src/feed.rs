use crate::book::{Book, Slot};
use crate::{Event, Quantity};
use std::collections::BTreeMap;

/// Tells the screens what has changed.
#[derive(Debug, Default)]
pub struct Feed {
    published: BTreeMap<Slot, Quantity>,
}

impl Feed {
    pub fn publish(&mut self, book: &mut Book) -> Vec<Event> {
        let mut events = Vec::new();
        for slot in book.drain_touched() {
            let shown = book.shown_at(slot);
            let before = match shown {
                0 => self.published.remove(&slot),
                _ => self.published.insert(slot, shown),
            };
            if before.unwrap_or(0) != shown {
                let (side, price) = slot;
                events.push(Event::Depth { side, price, shown });
            }
        }
        events
    }
}
