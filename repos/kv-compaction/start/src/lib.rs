//! An embedded, log-structured key-value store.

mod batch;
mod bloom;
mod clock;
mod codec;
mod disk;
mod error;
mod log;
mod manifest;
mod memtable;
mod merge;
mod options;
mod plan;
mod record;
mod recovery;
mod retention;
mod snapshot;
mod stats;
mod store;
mod table;

pub use batch::Batch;
pub use clock::{Clock, ManualClock, SystemClock};
pub use disk::{Disk, FolderDisk, MemoryDisk};
pub use error::{Error, Result};
pub use options::Options;
pub use record::{Entry, Version};
pub use snapshot::Snapshot;
pub use stats::{Stats, TableStats};
pub use store::Store;
