//! The write-ahead log: one frame for each batch since the last flush.

use crate::codec::Reader;
use crate::record::{self, Record};
use crate::{Disk, Result};

const NAME: &str = "log";

pub fn append(disk: &dyn Disk, records: &[Record]) -> Result<()> {
    Ok(disk.append(NAME, &record::encode(records))?)
}

pub fn reset(disk: &dyn Disk) -> Result<()> {
    Ok(disk.write(NAME, &[])?)
}

/// The records of every whole batch, oldest first. A torn tail is cut off the file.
pub fn replay(disk: &dyn Disk) -> Result<Vec<Record>> {
    let bytes = disk.read(NAME)?.unwrap_or_default();
    let mut file = Reader(&bytes);
    let mut records = Vec::new();
    let mut whole = 0;
    while let Some(batch) = record::decode(&mut file) {
        records.extend(batch);
        whole = bytes.len() - file.remaining();
    }
    if whole < bytes.len() {
        disk.write(NAME, &bytes[..whole])?;
    }
    Ok(records)
}
