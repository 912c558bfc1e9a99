use std::cell::Cell;
use std::rc::Rc;
use std::time::{SystemTime, UNIX_EPOCH};

pub trait Clock {
    /// Whole seconds.
    fn now(&self) -> u64;
}

/// The wall clock, held still while it is being set back.
#[derive(Debug, Default)]
pub struct SystemClock {
    latest: Cell<u64>,
}

impl Clock for SystemClock {
    fn now(&self) -> u64 {
        let wall = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |age| age.as_secs());
        self.latest.set(self.latest.get().max(wall));
        self.latest.get()
    }
}

/// Starts at zero and moves only when told to. Clones share their time.
#[derive(Debug, Clone, Default)]
pub struct ManualClock(Rc<Cell<u64>>);

impl ManualClock {
    pub fn advance(&self, seconds: u64) {
        self.0.set(self.0.get() + seconds);
    }
}

impl Clock for ManualClock {
    fn now(&self) -> u64 {
        self.0.get()
    }
}
