use crate::change::Edit;
use crate::document::Document;
use crate::{Query, Selection, Settings};
use std::ops::RangeInclusive;

#[derive(Debug, Clone)]
pub enum Command {
    ReplaceAll(Query, String),
    /// Of the selected lines, like the three that follow.
    Indent,
    Outdent,
    /// Takes the comment sign, such as `#`.
    ToggleComment(String),
    JoinLines,
    /// Of every line.
    TrimTrailingBlanks,
}

impl Command {
    /// Edits that do not overlap, from the top down, all in offsets of the present text.
    pub(crate) fn edits(
        &self,
        document: &Document,
        selection: Selection,
        settings: &Settings,
    ) -> Vec<Edit> {
        let lines = selected_lines(document, selection);
        match self {
            Command::ReplaceAll(query, text) => {
                query.matches(document).into_iter().map(|range| Edit::of(range, text)).collect()
            }
            Command::Indent => lines
                .map(|line| document.line(line))
                .filter(|line| !line.is_empty())
                .map(|line| Edit::of(line.start..line.start, &" ".repeat(settings.indent_width)))
                .collect(),
            Command::Outdent => lines.map(|line| outdent(document, line, settings)).collect(),
            Command::ToggleComment(sign) => toggle_comment(document, lines, sign),
            Command::JoinLines => join(document, lines),
            Command::TrimTrailingBlanks => {
                (0..document.line_count()).map(|line| trim(document, line)).collect()
            }
        }
    }
}

/// A selection that ends at the very start of a line does not take that line in.
fn selected_lines(document: &Document, selection: Selection) -> RangeInclusive<usize> {
    let range = selection.range();
    let last = if range.is_empty() { range.end } else { range.end - 1 };
    document.position(range.start).line..=document.position(last).line
}

fn outdent(document: &Document, line: usize, settings: &Settings) -> Edit {
    let blanks = document.indentation(line);
    let level = match document.slice(blanks.clone()).find('\t') {
        Some(tab) => settings.indent_width.min(tab + 1),
        None => settings.indent_width.min(blanks.len()),
    };
    Edit::of(blanks.start..blanks.start + level, "")
}

/// Comments are taken away only if every line that has any text is one.
fn toggle_comment(document: &Document, lines: RangeInclusive<usize>, sign: &str) -> Vec<Edit> {
    let texts: Vec<(usize, String)> = lines
        .map(|line| document.indentation(line).end..document.line(line).end)
        .filter(|range| !range.is_empty())
        .map(|range| (range.start, document.slice(range)))
        .collect();
    let all_comments = texts.iter().all(|(_, text)| text.starts_with(sign));
    let toggle = |(start, text): (usize, String)| {
        if all_comments {
            let space = usize::from(text[sign.len()..].starts_with(' '));
            Edit::of(start..start + sign.chars().count() + space, "")
        } else {
            Edit::of(start..start, &format!("{sign} "))
        }
    };
    texts.into_iter().map(toggle).collect()
}

/// A single line is joined with the next.
fn join(document: &Document, lines: RangeInclusive<usize>) -> Vec<Edit> {
    let (first, last) = lines.into_inner();
    let last = last.max(first + 1).min(document.line_count() - 1);
    (first..last)
        .map(|line| Edit::of(document.line(line).end..document.indentation(line + 1).end, " "))
        .collect()
}

fn trim(document: &Document, line: usize) -> Edit {
    let range = document.line(line);
    let kept = document.slice(range.clone()).trim_end_matches([' ', '\t']).chars().count();
    Edit::of(range.start + kept..range.end, "")
}
