use crate::document::Document;
use crate::motion::is_word;
use std::ops::Range;

#[derive(Debug, Clone)]
pub struct Query {
    pattern: Vec<char>,
    any_case: bool,
    whole_words: bool,
}

impl Query {
    pub fn exact(pattern: &str) -> Query {
        Query { pattern: pattern.chars().collect(), any_case: false, whole_words: false }
    }

    pub fn in_any_case(self) -> Query {
        Query { any_case: true, ..self }
    }

    pub fn as_whole_word(self) -> Query {
        Query { whole_words: true, ..self }
    }

    /// From the top, without overlaps. An empty pattern matches nowhere.
    pub(crate) fn matches(&self, document: &Document) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        let mut start = 0;
        while !self.pattern.is_empty() && start < document.end() {
            let range = start..start + self.pattern.len();
            if self.fits(document, &range) {
                start = range.end;
                found.push(range);
            } else {
                start += 1;
            }
        }
        found
    }

    fn fits(&self, document: &Document, range: &Range<usize>) -> bool {
        let same =
            |a: char, b: char| a == b || self.any_case && a.to_lowercase().eq(b.to_lowercase());
        let neighbours = [document.char_before(range.start), document.char_at(range.end)];
        if self.whole_words && neighbours.into_iter().flatten().any(is_word) {
            return false;
        }
        let mut pairs = range.clone().zip(&self.pattern);
        pairs.all(|(offset, &wanted)| document.char_at(offset).is_some_and(|c| same(c, wanted)))
    }
}
