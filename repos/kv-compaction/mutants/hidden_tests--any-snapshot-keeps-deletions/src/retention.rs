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
        let mut kept = Vec::new();
        let mut successor = None;
        for record in history {
            if self.is_reachable(record, successor) && !self.is_spent(record) {
                kept.push(record.clone());
            }
            successor = Some(record.version);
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

    fn is_spent(&self, record: &Record) -> bool {
        self.pinned.is_empty()
            && !record.is_live(self.now)
            && !self.beneath.iter().any(|table| table.may_hold(&record.key))
    }
}
