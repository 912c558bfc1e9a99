use crate::change::Edit;
use std::collections::BTreeMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gravity {
    Left,
    Right,
}

/// Stands for one setting of a mark: setting it again gives it another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MarkId(u64);

#[derive(Debug)]
struct Mark {
    id: MarkId,
    offset: usize,
    gravity: Gravity,
}

/// Where a mark was before a change.
#[derive(Debug, Clone, Copy)]
pub struct Displaced {
    pub id: MarkId,
    pub offset: usize,
}

#[derive(Debug, Default)]
pub struct Marks {
    by_name: BTreeMap<String, Mark>,
    issued: u64,
}

impl Marks {
    pub fn set(&mut self, name: &str, offset: usize, gravity: Gravity) {
        self.issued += 1;
        self.by_name.insert(name.to_string(), Mark { id: MarkId(self.issued), offset, gravity });
    }

    pub fn unset(&mut self, name: &str) -> bool {
        self.by_name.remove(name).is_some()
    }

    pub fn offset_of(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).map(|mark| mark.offset)
    }

    /// Names and offsets, by name.
    pub fn listed(&self) -> impl Iterator<Item = (&str, usize)> {
        self.by_name.iter().map(|(name, mark)| (name.as_str(), mark.offset))
    }

    /// Moves the marks with the text. Those that merely shift will shift back by themselves, and are not reported.
    pub fn follow(&mut self, edit: &Edit) -> Vec<Displaced> {
        let mut displaced = Vec::new();
        for mark in self.by_name.values_mut() {
            let offset = edit.carry(mark.offset, mark.gravity);
            // Even one that stays where it is may be moved by the reverse edit.
            if (edit.range.start..=edit.range.end).contains(&mark.offset) {
                displaced.push(Displaced { id: mark.id, offset: mark.offset });
            }
            mark.offset = offset;
        }
        displaced
    }

    pub fn restore(&mut self, displaced: &[Displaced]) {
        for former in displaced {
            if let Some(mark) = self.by_name.values_mut().find(|mark| mark.id == former.id) {
                mark.offset = former.offset;
            }
        }
    }
}
