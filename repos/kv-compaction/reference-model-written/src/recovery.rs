//! Rebuilds a store's state from whatever the last process left on the disk.

use crate::manifest::Manifest;
use crate::memtable::Memtable;
use crate::table::{self, Table};
use crate::{log, Disk, Result, Version};

pub struct Recovered {
    pub manifest: Manifest,
    pub tables: Vec<Table>,
    pub memtable: Memtable,
    pub version: Version,
}

pub fn recover(disk: &dyn Disk) -> Result<Recovered> {
    let manifest = Manifest::fetch(disk)?;
    let tables = open_tables(disk, &manifest)?;
    let mut memtable = Memtable::default();
    let mut version = manifest.flushed;
    for record in log::replay(disk)? {
        if record.version > manifest.flushed {
            version = record.version;
            memtable.insert(record);
        }
    }
    Ok(Recovered { manifest, tables, memtable, version })
}

/// In the manifest's order: a merged table has a new id, but the place of those that it replaced.
/// Also removes the files of a flush or a merge that was cut short.
fn open_tables(disk: &dyn Disk, manifest: &Manifest) -> Result<Vec<Table>> {
    let mut tables = Vec::new();
    for &id in &manifest.tables {
        tables.push(Table::load(disk, id)?);
    }
    for name in disk.list()? {
        if table::id_of(&name).is_some_and(|id| !manifest.tables.contains(&id)) {
            disk.remove(&name)?;
        }
    }
    Ok(tables)
}
