use crate::Version;
use std::fmt;
use std::ops::RangeInclusive;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TableStats {
    pub file: String,
    pub tier: u32,
    pub records: usize,
    pub versions: RangeInclusive<Version>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stats {
    /// In the memtable and all tables together.
    pub records: usize,
    pub open_snapshots: usize,
    pub tables: Vec<TableStats>,
}

/// The status page.
impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} records, {} open snapshots", self.records, self.open_snapshots)?;
        for TableStats { file, tier, records, versions } in &self.tables {
            writeln!(f, "{file}  tier {tier}  {records:>9} records  versions {versions:?}")?;
        }
        Ok(())
    }
}
