use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// Where each line starts. There is always at least one line.
#[derive(Debug)]
pub struct LineIndex {
    starts: Vec<usize>,
}

impl Default for LineIndex {
    fn default() -> LineIndex {
        LineIndex { starts: vec![0] }
    }
}

impl LineIndex {
    pub fn count(&self) -> usize {
        self.starts.len()
    }

    pub fn start(&self, line: usize) -> Option<usize> {
        self.starts.get(line).copied()
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        Position { line, column: offset - self.starts[line] }
    }

    pub fn update(&mut self, range: &Range<usize>, text: &str) {
        let first = self.position(range.start).line + 1;
        let beyond = self.position(range.end).line + 1;
        let length = text.chars().count();
        for start in &mut self.starts[beyond..] {
            *start = *start - range.len() + length;
        }
        let breaks = text.chars().zip(range.start + 1..).filter(|&(c, _)| c == '\n');
        self.starts.splice(first..beyond, breaks.map(|(_, start)| start));
    }
}
