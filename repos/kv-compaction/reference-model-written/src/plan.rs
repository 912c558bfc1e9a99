//! Chooses the tables to merge.

use crate::table::Table;
use crate::Options;
use std::ops::Range;

/// Places in the store's list of tables.
#[derive(Debug)]
pub struct Plan {
    /// The neighbours that are replaced by one table.
    pub run: Range<usize>,
    /// The tables outside the run in which a read could go on to find older records.
    pub beneath: Vec<usize>,
}

impl Plan {
    pub fn everything(tables: &[Table]) -> Option<Plan> {
        Plan::around(tables, 0..tables.len())
    }

    /// The merge that is due, if any.
    pub fn due(tables: &[Table], options: &Options) -> Option<Plan> {
        let run = full_tier(tables, options).or_else(|| cheapest_pair(tables, options))?;
        Plan::around(tables, run)
    }

    fn around(tables: &[Table], run: Range<usize>) -> Option<Plan> {
        let newest = tables[run.clone()].iter().map(|table| table.newest_version).max()?;
        let beneath = (0..tables.len())
            .filter(|&at| !run.contains(&at) && tables[at].oldest_version <= newest)
            .collect();
        Some(Plan { run, beneath })
    }
}

/// A flushed memtable is in tier 0. Each tier's tables are `fan_in` times as large as the last one's.
pub fn tier(table: &Table, options: &Options) -> u32 {
    (table.size() / options.memtable_records).max(1).ilog(options.fan_in)
}

fn full_tier(tables: &[Table], options: &Options) -> Option<Range<usize>> {
    let start = tables
        .windows(options.fan_in)
        .rposition(|run| run.iter().all(|table| tier(table, options) == tier(&run[0], options)))?;
    Some(start..start + options.fan_in)
}

fn cheapest_pair(tables: &[Table], options: &Options) -> Option<Range<usize>> {
    if tables.len() <= options.max_tables {
        return None;
    }
    let second = (1..tables.len()).min_by_key(|&at| tables[at - 1].size() + tables[at].size())?;
    Some(second - 1..second + 1)
}
