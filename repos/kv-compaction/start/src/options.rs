use crate::{Error, Result};

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// The memtable is flushed once it holds this many records.
    pub memtable_records: usize,
    /// This many neighbouring tables of one tier are merged.
    pub fan_in: usize,
    /// Beyond this many tables, neighbours are merged whatever their tiers.
    pub max_tables: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options { memtable_records: 4096, fan_in: 4, max_tables: 8 }
    }
}

impl Options {
    pub(crate) fn check(&self) -> Result<()> {
        if self.memtable_records == 0 {
            return Err(Error::BadOptions("the memtable must hold a record"));
        }
        if self.fan_in < 2 {
            return Err(Error::BadOptions("a merge needs two tables"));
        }
        if self.max_tables == 0 {
            return Err(Error::BadOptions("there must be room for a table"));
        }
        Ok(())
    }
}
