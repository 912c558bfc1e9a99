use crate::Version;
use std::cell::RefCell;
use std::rc::{Rc, Weak};

/// A fixed view of the store that gave it.
#[derive(Debug, Clone)]
pub struct Snapshot(Rc<Version>);

impl Snapshot {
    /// It sees the writes up to and including this version.
    pub fn version(&self) -> Version {
        *self.0
    }
}

#[derive(Debug, Default)]
pub struct Snapshots {
    issued: RefCell<Vec<Weak<Version>>>,
}

impl Snapshots {
    pub fn issue(&self, version: Version) -> Snapshot {
        let pin = Rc::new(version);
        let mut issued = self.issued.borrow_mut();
        issued.retain(|pin| pin.strong_count() > 0);
        issued.push(Rc::downgrade(&pin));
        Snapshot(pin)
    }

    /// The versions of those that are still open.
    pub fn pinned(&self) -> Vec<Version> {
        self.issued.borrow().iter().filter_map(Weak::upgrade).map(|pin| *pin).collect()
    }
}
