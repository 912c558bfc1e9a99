use crate::Error;
use std::collections::HashMap;

#[derive(Debug, Clone)]
pub struct Contact {
    number: String,
    fields: HashMap<String, String>,
    opted_out: bool,
}

impl Contact {
    /// Takes an international number; spaces and hyphens in it are dropped.
    pub fn new(number: &str) -> Result<Contact, Error> {
        let compact = number.replace([' ', '-'], "");
        let digits = compact.strip_prefix('+').unwrap_or("");
        if !(8..=15).contains(&digits.len()) || !digits.bytes().all(|b| b.is_ascii_digit()) {
            return Err(Error::BadNumber(number.to_string()));
        }
        Ok(Contact { number: compact, fields: HashMap::new(), opted_out: false })
    }

    pub fn with(mut self, field: &str, value: &str) -> Contact {
        self.fields.insert(field.to_string(), value.trim().to_string());
        self
    }

    pub fn opt_out(mut self) -> Contact {
        self.opted_out = true;
        self
    }

    pub fn number(&self) -> &str {
        &self.number
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields.get(name).map(String::as_str)
    }

    pub fn has_opted_out(&self) -> bool {
        self.opted_out
    }
}
