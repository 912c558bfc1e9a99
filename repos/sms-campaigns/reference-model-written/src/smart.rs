//! Smart encoding: plain stand-ins for what word processors put into text.

use crate::Encoding;

fn stand_in(c: char) -> Option<&'static str> {
    match c {
        '\u{2018}' | '\u{2019}' => Some("'"),
        '\u{201c}' | '\u{201d}' | '\u{ab}' | '\u{bb}' => Some("\""),
        '\u{2013}' | '\u{2014}' => Some("-"),
        '\u{2026}' => Some("..."),
        '\u{a0}' | '\u{202f}' => Some(" "),
        _ => None,
    }
}

pub fn apply(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        match stand_in(c) {
            Some(replacement) => plain.push_str(replacement),
            None => plain.push(c),
        }
    }
    if Encoding::detect(&plain) == Encoding::Gsm7 {
        plain
    } else {
        text.to_string()
    }
}
