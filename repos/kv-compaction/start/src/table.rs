use crate::bloom::Bloom;
use crate::codec::Reader;
use crate::record::{self, Record};
use crate::{Disk, Error, Result, Version};
use std::cmp::Reverse;

pub type TableId = u64;

pub fn file_name(id: TableId) -> String {
    format!("{id:012}.table")
}

pub fn id_of(name: &str) -> Option<TableId> {
    name.strip_suffix(".table")?.parse().ok()
}

/// An immutable sorted run. It is never empty.
#[derive(Debug)]
pub struct Table {
    pub id: TableId,
    pub oldest_version: Version,
    pub newest_version: Version,
    records: Vec<Record>,
    filter: Bloom,
}

impl Table {
    /// Writes nothing, and gives `None`, if there are no records.
    pub fn create(disk: &dyn Disk, id: TableId, records: Vec<Record>) -> Result<Option<Table>> {
        let Some(table) = Table::index(id, records) else {
            return Ok(None);
        };
        disk.write(&file_name(id), &record::encode(&table.records))?;
        Ok(Some(table))
    }

    pub fn load(disk: &dyn Disk, id: TableId) -> Result<Table> {
        let name = file_name(id);
        disk.read(&name)?
            .and_then(|bytes| record::decode(&mut Reader(&bytes)))
            .and_then(|records| Table::index(id, records))
            .ok_or(Error::Corrupt(name))
    }

    fn index(id: TableId, records: Vec<Record>) -> Option<Table> {
        let versions = || records.iter().map(|record| record.version);
        Some(Table {
            id,
            oldest_version: versions().min()?,
            newest_version: versions().max()?,
            filter: Bloom::of(records.iter().map(|record| record.key.as_str())),
            records,
        })
    }

    pub fn size(&self) -> usize {
        self.records.len()
    }

    pub fn may_hold(&self, key: &str) -> bool {
        let (first, last) = (&self.records[0], &self.records[self.size() - 1]);
        (first.key.as_str()..=last.key.as_str()).contains(&key) && self.filter.claims(key)
    }

    pub fn lookup(&self, key: &str, as_of: Version) -> Option<&Record> {
        if !self.may_hold(key) {
            return None;
        }
        let at = self.records.partition_point(|record| record.position() < (key, Reverse(as_of)));
        self.records.get(at).filter(|record| record.key == key)
    }

    /// A sorted run.
    pub fn with_prefix(&self, prefix: &str) -> Vec<&Record> {
        let from = self.records.partition_point(|record| record.key.as_str() < prefix);
        self.records[from..].iter().take_while(|record| record.key.starts_with(prefix)).collect()
    }
}
