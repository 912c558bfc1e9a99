//! The GSM 7-bit default alphabet.

pub const ESCAPE: u16 = 0x1b;

/// A character's position is its code.
const BASIC: &str = concat!(
    "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞ\u{1b}ÆæßÉ",
    " !\"#¤%&'()*+,-./0123456789:;<=>?",
    "¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§",
    "¿abcdefghijklmnopqrstuvwxyzäöñüà",
);

const EXTENSION: [(char, u16); 10] = [
    ('\u{c}', 0x0a),
    ('^', 0x14),
    ('{', 0x28),
    ('}', 0x29),
    ('\\', 0x2f),
    ('[', 0x3c),
    ('~', 0x3d),
    (']', 0x3e),
    ('|', 0x40),
    ('€', 0x65),
];

pub fn basic_code(c: char) -> Option<u16> {
    BASIC.chars().position(|b| b == c).map(|code| code as u16).filter(|&code| code != ESCAPE)
}

pub fn extension_code(c: char) -> Option<u16> {
    EXTENSION.iter().find(|entry| entry.0 == c).map(|entry| entry.1)
}

pub fn basic_char(code: u16) -> Option<char> {
    BASIC.chars().nth(usize::from(code))
}

pub fn extension_char(code: u16) -> Option<char> {
    EXTENSION.iter().find(|entry| entry.1 == code).map(|entry| entry.0)
}
