use crate::record::{Body, Record};
use crate::Version;
use std::collections::BTreeMap;

#[derive(Debug, Clone)]
enum Change {
    Put { value: String, lifetime: Option<u64> },
    Delete,
}

/// Changes that are made together, under one version.
#[derive(Debug, Clone, Default)]
pub struct Batch {
    changes: BTreeMap<String, Change>,
    pub(crate) expectations: Vec<(String, Option<Version>)>,
}

impl Batch {
    pub fn put(self, key: &str, value: &str) -> Batch {
        self.with(key, Change::Put { value: value.to_string(), lifetime: None })
    }

    pub fn put_for(self, key: &str, value: &str, seconds: u64) -> Batch {
        self.with(key, Change::Put { value: value.to_string(), lifetime: Some(seconds) })
    }

    pub fn delete(self, key: &str) -> Batch {
        self.with(key, Change::Delete)
    }

    /// Refuses the batch unless `key` is at this version, or absent for `None`.
    pub fn expect(mut self, key: &str, version: Option<Version>) -> Batch {
        self.expectations.push((key.to_string(), version));
        self
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    pub(crate) fn into_records(self, version: Version, now: u64) -> Vec<Record> {
        let body = |change| match change {
            Change::Delete => Body::Deletion,
            Change::Put { value, lifetime: None } => Body::Lasting(value),
            Change::Put { value, lifetime: Some(seconds) } => {
                Body::Expiring(value, now.saturating_add(seconds))
            }
        };
        let changes = self.changes.into_iter();
        changes.map(|(key, change)| Record { key, version, body: body(change) }).collect()
    }

    fn with(mut self, key: &str, change: Change) -> Batch {
        self.changes.insert(key.to_string(), change);
        self
    }
}
