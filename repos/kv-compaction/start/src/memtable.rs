use crate::record::Record;
use crate::Version;
use std::collections::BTreeMap;
use std::ops::Bound;

/// The records that are only in the log so far.
#[derive(Debug, Default)]
pub struct Memtable {
    /// Each key's records, oldest first.
    histories: BTreeMap<String, Vec<Record>>,
    records: usize,
}

impl Memtable {
    pub fn insert(&mut self, record: Record) {
        self.histories.entry(record.key.clone()).or_default().push(record);
        self.records += 1;
    }

    pub fn records(&self) -> usize {
        self.records
    }

    pub fn lookup(&self, key: &str, as_of: Version) -> Option<&Record> {
        self.histories.get(key)?.iter().rfind(|record| record.version <= as_of)
    }

    /// A sorted run.
    pub fn with_prefix(&self, prefix: &str) -> Vec<&Record> {
        self.histories
            .range::<str, _>((Bound::Included(prefix), Bound::Unbounded))
            .take_while(|(key, _)| key.starts_with(prefix))
            .flat_map(|(_, history)| history.iter().rev())
            .collect()
    }
}
