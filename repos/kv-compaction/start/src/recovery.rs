//! Rebuilds a store's state from whatever the last process left on the disk.

use crate::manifest::Manifest;
use crate::memtable::Memtable;
use crate::table::{self, Table};
use crate::{log, Disk, Error, Result, Version};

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

/// Also removes the files of a flush or a merge that was cut short.
fn open_tables(disk: &dyn Disk, manifest: &Manifest) -> Result<Vec<Table>> {
    let mut tables = Vec::new();
    for name in disk.list()? {
        match table::id_of(&name) {
            Some(id) if manifest.tables.contains(&id) => tables.push(Table::load(disk, id)?),
            Some(_) => disk.remove(&name)?,
            None => {}
        }
    }
    match manifest.tables.iter().find(|&&id| tables.iter().all(|table| table.id != id)) {
        Some(&missing) => Err(Error::Corrupt(table::file_name(missing))),
        None => Ok(tables),
    }
}
