use crate::codec::{Reader, Writer};
use crate::table::{Table, TableId};
use crate::{Disk, Error, Result, Version};

const NAME: &str = "manifest";

/// Saving it is what commits a flush or a merge.
#[derive(Debug, Default)]
pub struct Manifest {
    pub tables: Vec<TableId>,
    /// The log is replayed from after this version.
    pub flushed: Version,
    last_id: TableId,
}

impl Manifest {
    /// An empty one, if the store is new.
    pub fn fetch(disk: &dyn Disk) -> Result<Manifest> {
        match disk.read(NAME)? {
            None => Ok(Manifest::default()),
            Some(bytes) => Manifest::decode(&bytes).ok_or_else(|| Error::Corrupt(NAME.to_string())),
        }
    }

    pub fn draw_id(&mut self) -> TableId {
        self.last_id += 1;
        self.last_id
    }

    pub fn commit(&mut self, disk: &dyn Disk, tables: &[Table]) -> Result<()> {
        self.tables = tables.iter().map(|table| table.id).collect();
        // A merge may drop the newest records, but their versions stay used.
        let newest = tables.iter().map(|table| table.newest_version).max().unwrap_or(0);
        self.flushed = self.flushed.max(newest);
        Ok(disk.write(NAME, &self.encode())?)
    }

    fn encode(&self) -> Vec<u8> {
        let mut out = Writer::default();
        out.number(self.flushed);
        out.number(self.last_id);
        for &id in &self.tables {
            out.number(id);
        }
        out.into_frame()
    }

    fn decode(bytes: &[u8]) -> Option<Manifest> {
        let mut frame = Reader(bytes).frame()?;
        let (flushed, last_id) = (frame.number()?, frame.number()?);
        let mut tables = Vec::new();
        while frame.remaining() > 0 {
            tables.push(frame.number()?);
        }
        Some(Manifest { tables, flushed, last_id })
    }
}
