use crate::codec::{Reader, Writer};
use std::cmp::Reverse;

pub type Version = u64;

/// What a read gives.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub value: String,
    pub version: Version,
}

#[derive(Debug, Clone)]
pub enum Body {
    Deletion,
    Lasting(String),
    Expiring(String, u64),
}

#[derive(Debug, Clone)]
pub struct Record {
    pub key: String,
    pub version: Version,
    pub body: Body,
}

impl Record {
    /// The order of every sorted run: by key, and newest first within a key.
    pub fn position(&self) -> (&str, Reverse<Version>) {
        (&self.key, Reverse(self.version))
    }

    pub fn is_live(&self, now: u64) -> bool {
        self.value(now).is_some()
    }

    pub fn entry(&self, now: u64) -> Option<Entry> {
        self.value(now).map(|value| Entry { value: value.to_string(), version: self.version })
    }

    fn value(&self, now: u64) -> Option<&str> {
        match &self.body {
            Body::Lasting(value) => Some(value),
            Body::Expiring(value, expiry) if now < *expiry => Some(value),
            _ => None,
        }
    }
}

/// One frame that holds all of `records`.
pub fn encode(records: &[Record]) -> Vec<u8> {
    let mut out = Writer::default();
    for record in records {
        out.text(&record.key);
        out.number(record.version);
        match &record.body {
            Body::Deletion => out.number(0),
            Body::Lasting(value) => {
                out.number(1);
                out.text(value);
            }
            Body::Expiring(value, expiry) => {
                out.number(2);
                out.text(value);
                out.number(*expiry);
            }
        }
    }
    out.into_frame()
}

pub fn decode(file: &mut Reader) -> Option<Vec<Record>> {
    let mut frame = file.frame()?;
    let mut records = Vec::new();
    while frame.remaining() > 0 {
        let (key, version) = (frame.text()?, frame.number()?);
        let body = match frame.number()? {
            0 => Body::Deletion,
            1 => Body::Lasting(frame.text()?),
            2 => Body::Expiring(frame.text()?, frame.number()?),
            _ => return None,
        };
        records.push(Record { key, version, body });
    }
    Some(records)
}
