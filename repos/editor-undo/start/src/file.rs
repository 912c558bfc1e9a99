//! Inside the buffer every line break is `\n`. A file is saved in the style in which it came.

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Debug, Clone, Copy)]
pub struct Style {
    byte_order_mark: bool,
    crlf: bool,
}

impl Style {
    /// With mixed line breaks, the majority wins.
    pub fn detect(contents: &str) -> Style {
        Style {
            byte_order_mark: contents.starts_with(BYTE_ORDER_MARK),
            crlf: contents.matches("\r\n").count() * 2 > contents.matches('\n').count(),
        }
    }

    pub fn dress(self, text: &str) -> String {
        let mut contents = if self.crlf { text.replace('\n', "\r\n") } else { text.to_string() };
        if self.byte_order_mark {
            contents.insert(0, BYTE_ORDER_MARK);
        }
        contents
    }
}

pub fn normalise(contents: &str) -> String {
    contents.strip_prefix(BYTE_ORDER_MARK).unwrap_or(contents).replace("\r\n", "\n")
}
