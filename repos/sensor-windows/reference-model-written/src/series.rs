use crate::ring::Ring;
use crate::{Reading, Stats};

pub struct Series {
    readings: Ring<Reading>,
}

impl Series {
    pub fn new(capacity: usize) -> Self {
        Series { readings: Ring::new(capacity) }
    }

    /// Returns whether the reading was accepted.
    pub fn record(&mut self, at: u64, value: i32) -> bool {
        if self.readings.newest().is_some_and(|newest| at <= newest.at) {
            return false;
        }
        self.readings.push(Reading { at, value });
        true
    }

    pub fn window(&self, now: u64, span: u64) -> Option<Stats> {
        let values: Vec<i64> = self
            .readings
            .iter()
            .filter(|reading| now.checked_sub(reading.at).is_some_and(|age| age < span))
            .map(|reading| i64::from(reading.value))
            .collect();
        Stats::of(&values)
    }
}
