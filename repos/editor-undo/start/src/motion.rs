use crate::document::Document;
use crate::Position;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    Left,
    Right,
    Up,
    Down,
    WordLeft,
    WordRight,
    /// To the line's first text, or from there to its very start.
    Home,
    End,
    Top,
    Bottom,
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Blank,
    Word,
    Symbol,
}

pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn class(c: char) -> Class {
    match c {
        _ if c.is_whitespace() => Class::Blank,
        _ if is_word(c) => Class::Word,
        _ => Class::Symbol,
    }
}

/// How many characters it takes to pass any blanks and then one word, or one group of symbols.
fn stride(chars: impl Iterator<Item = char>) -> usize {
    let mut passing = Class::Blank;
    let mut belongs = |next: Class| {
        if passing == Class::Blank {
            passing = next;
        }
        next == passing
    };
    chars.take_while(|&c| belongs(class(c))).count()
}

impl Motion {
    pub(crate) fn target(self, document: &Document, from: usize) -> usize {
        let Position { line, column } = document.position(from);
        let same_column = |line: usize| {
            let range = document.line(line);
            range.end.min(range.start + column)
        };
        match self {
            Motion::Left => from.saturating_sub(1),
            Motion::Right => document.end().min(from + 1),
            Motion::Up => line.checked_sub(1).map_or(0, same_column),
            Motion::Down => same_column(line + 1),
            Motion::WordLeft => from - stride((0..from).rev().map_while(|at| document.char_at(at))),
            Motion::WordRight => from + stride((from..).map_while(|at| document.char_at(at))),
            Motion::Home => match document.indentation(line) {
                blanks if blanks.end == from => blanks.start,
                blanks => blanks.end,
            },
            Motion::End => document.line(line).end,
            Motion::Top => 0,
            Motion::Bottom => document.end(),
        }
    }
}
