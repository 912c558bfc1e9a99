use crate::gsm;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Gsm7,
    Ucs2,
}

impl Encoding {
    pub fn detect(text: &str) -> Encoding {
        if text.chars().all(|c| gsm::basic_code(c).or(gsm::extension_code(c)).is_some()) {
            Encoding::Gsm7
        } else {
            Encoding::Ucs2
        }
    }

    pub fn single_capacity(self) -> usize {
        match self {
            Encoding::Gsm7 => 160,
            Encoding::Ucs2 => 70,
        }
    }

    /// What is left of a part beside the concatenation header.
    pub fn multipart_capacity(self) -> usize {
        match self {
            Encoding::Gsm7 => 153,
            Encoding::Ucs2 => 67,
        }
    }

    pub fn encode(self, text: &str) -> Vec<u16> {
        if self == Encoding::Ucs2 {
            return text.encode_utf16().collect();
        }
        let mut units = Vec::with_capacity(text.len());
        for c in text.chars() {
            match gsm::extension_code(c) {
                Some(code) => units.extend([gsm::ESCAPE, code]),
                None => units.push(gsm::basic_code(c).unwrap_or(u16::from(b'?'))),
            }
        }
        units
    }

    /// Reads units the way a handset does.
    pub fn decode(self, units: &[u16]) -> String {
        if self == Encoding::Ucs2 {
            return String::from_utf16_lossy(units);
        }
        let mut text = String::new();
        let mut units = units.iter().copied();
        while let Some(unit) = units.next() {
            let c = match unit {
                gsm::ESCAPE => units.next().and_then(gsm::extension_char),
                _ => gsm::basic_char(unit),
            };
            text.push(c.unwrap_or(' '));
        }
        text
    }
}
