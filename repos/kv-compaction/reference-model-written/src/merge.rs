use crate::record::Record;

/// Reads several sorted runs as one, and yields each key's records together, newest first.
pub struct Histories<'a> {
    /// Each is reversed, so that its next record is at the end.
    runs: Vec<Vec<&'a Record>>,
}

impl<'a> Histories<'a> {
    pub fn across(runs: impl Iterator<Item = Vec<&'a Record>>) -> Histories<'a> {
        Histories { runs: runs.map(|run| run.into_iter().rev().collect()).collect() }
    }
}

impl<'a> Iterator for Histories<'a> {
    type Item = Vec<&'a Record>;

    fn next(&mut self) -> Option<Self::Item> {
        let key =
            self.runs.iter().filter_map(|run| run.last().copied()).map(|head| &head.key).min()?;
        let mut history = Vec::new();
        for run in &mut self.runs {
            while run.last().is_some_and(|head| head.key == *key) {
                history.extend(run.pop());
            }
        }
        history.sort_by_key(|&record| record.position());
        Some(history)
    }
}
