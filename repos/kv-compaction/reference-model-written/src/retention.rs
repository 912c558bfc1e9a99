//! Decides which records a merge carries over.

use crate::record::Record;
use crate::table::Table;
use crate::Version;

pub struct Retention<'a> {
    pub now: u64,
    pub pinned: Vec<Version>,
    pub beneath: Vec<&'a Table>,
}

impl Retention<'_> {
    /// Takes one key's records, newest first, and gives those that stay.
    pub fn sift(&self, history: Vec<&Record>) -> Vec<Record> {
        let mut kept: Vec<Record> = Vec::new();
        let mut successor = None;
        for record in history {
            if self.is_reachable(record, successor) {
                kept.push(record.clone());
            }
            successor = Some(record.version);
        }
        // A dead record hides the older ones that stay, so only the oldest can go.
        while kept.last().is_some_and(|oldest| self.is_spent(oldest)) {
            kept.pop();
        }
        kept
    }

    /// Whether any read can still arrive at the record.
    fn is_reachable(&self, record: &Record, successor: Option<Version>) -> bool {
        match successor {
            None => true,
            Some(next) => self.pinned.iter().any(|pin| (record.version..next).contains(pin)),
        }
    }

    /// Whether the record is dead, and hides nothing in the tables that are not being merged.
    fn is_spent(&self, record: &Record) -> bool {
        !record.is_live(self.now) && !self.beneath.iter().any(|table| table.may_hold(&record.key))
    }
}
