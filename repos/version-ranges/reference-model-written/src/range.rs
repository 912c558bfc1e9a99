use crate::Version;
use std::cmp::Ordering;

type Test = fn(Ordering) -> bool;

const OPERATORS: [(&str, Test); 5] = [
    (">=", Ordering::is_ge),
    ("<=", Ordering::is_le),
    (">", Ordering::is_gt),
    ("<", Ordering::is_lt),
    ("=", Ordering::is_eq),
];

pub struct Range {
    bounds: Vec<(Test, Version)>,
}

impl Range {
    pub fn parse(text: &str) -> Option<Range> {
        let bounds = text.split(',').map(bound).collect::<Option<_>>()?;
        Some(Range { bounds })
    }

    pub fn admits(&self, version: &Version) -> bool {
        if version.is_pre() && !self.names_pre_of(version.core()) {
            return false;
        }
        self.bounds.iter().all(|(test, limit)| test(version.cmp(limit)))
    }

    fn names_pre_of(&self, core: [u64; 3]) -> bool {
        self.bounds.iter().any(|(_, limit)| limit.is_pre() && limit.core() == core)
    }
}

fn bound(text: &str) -> Option<(Test, Version)> {
    OPERATORS.iter().find_map(|&(sign, test)| {
        let rest = text.trim().strip_prefix(sign)?;
        Some((test, Version::parse(rest.trim())?))
    })
}
