use crate::book::Book;
use crate::message::{Action, Message};
use crate::time::Stamp;
use crate::{clearing, journal, Order, Outcome, ParseError, Side};
use std::collections::{BTreeMap, HashMap};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rejection {
    GateClosed,
    DuplicateOrder,
    UnknownOrder,
}

/// One delivery day.
#[derive(Debug)]
pub struct Session {
    gate_closure: Stamp,
    books: BTreeMap<u8, Book>,
    hour_of_order: HashMap<String, u8>,
    rejections: Vec<(String, Rejection)>,
}

impl Session {
    pub fn replay(gate_closure: &str, logs: &[&str]) -> Result<Session, ParseError> {
        let mut session = Session {
            gate_closure: Stamp::parse(gate_closure)
                .ok_or_else(|| ParseError(gate_closure.to_string()))?,
            books: BTreeMap::new(),
            hour_of_order: HashMap::new(),
            rejections: Vec::new(),
        };
        for message in journal::merge(logs)? {
            if let Err(reason) = session.process(&message) {
                session.rejections.push((message.reference, reason));
            }
        }
        Ok(session)
    }

    pub fn queue(&self, hour: u8, side: Side) -> Vec<&Order> {
        self.books.get(&hour).map_or_else(Vec::new, |book| book.queue(side))
    }

    /// The reference of each rejected message, with the reason.
    pub fn rejections(&self) -> &[(String, Rejection)] {
        &self.rejections
    }

    pub fn results(&self) -> Vec<Outcome> {
        self.books.iter().filter_map(|(&hour, book)| clearing::clear(hour, book)).collect()
    }

    fn process(&mut self, message: &Message) -> Result<(), Rejection> {
        if message.received.seconds_until(&self.gate_closure) <= 0 {
            return Err(Rejection::GateClosed);
        }
        let id = message.order.as_str();
        let known = match message.action {
            Action::Place { hour, side, price, quantity } => {
                if self.hour_of_order.contains_key(id) {
                    return Err(Rejection::DuplicateOrder);
                }
                self.hour_of_order.insert(id.to_string(), hour);
                self.books.entry(hour).or_default().place(id, side, price, quantity);
                true
            }
            Action::Amend { price, quantity } => self.book_of(id)?.amend(id, price, quantity),
            Action::Cancel => self.book_of(id)?.cancel(id),
        };
        known.then_some(()).ok_or(Rejection::UnknownOrder)
    }

    fn book_of(&mut self, id: &str) -> Result<&mut Book, Rejection> {
        let hour = self.hour_of_order.get(id).ok_or(Rejection::UnknownOrder)?;
        self.books.get_mut(hour).ok_or(Rejection::UnknownOrder)
    }
}
