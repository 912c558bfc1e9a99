use std::cmp::Ordering;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Version {
    core: [u64; 3],
    pre: Vec<Identifier>,
}

/// The order of the variants matters: every number is lower than every text.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Identifier {
    Number(u64),
    Text(String),
}

impl Version {
    pub fn parse(text: &str) -> Option<Version> {
        let text = text.split_once('+').map_or(text, |(rest, _)| rest);
        let (core, pre) = match text.split_once('-') {
            Some((core, pre)) => (core, pre.split('.').map(identifier).collect::<Option<_>>()?),
            None => (text, Vec::new()),
        };
        let core: Vec<u64> = core.split('.').map(number).collect::<Option<_>>()?;
        Some(Version { core: core.try_into().ok()?, pre })
    }

    pub fn core(&self) -> [u64; 3] {
        self.core
    }

    pub fn is_pre(&self) -> bool {
        !self.pre.is_empty()
    }
}

fn number(text: &str) -> Option<u64> {
    text.parse().ok().filter(|n: &u64| n.to_string() == text)
}

fn identifier(text: &str) -> Option<Identifier> {
    if text.bytes().all(|b| b.is_ascii_digit()) {
        number(text).map(Identifier::Number)
    } else {
        let valid = text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
        valid.then(|| Identifier::Text(text.to_string()))
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        self.core
            .cmp(&other.core)
            .then(other.is_pre().cmp(&self.is_pre()))
            .then_with(|| self.pre.cmp(&other.pre))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
