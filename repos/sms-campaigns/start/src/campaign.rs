use crate::template::Template;
use crate::{smart, Contact, Encoding, Error};
use std::collections::HashSet;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Message {
    pub to: String,
    pub text: String,
    pub encoding: Encoding,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Skip {
    OptedOut,
    Duplicate,
    MissingField(String),
    Empty,
}

#[derive(Debug, Default)]
pub struct Batch {
    pub messages: Vec<Message>,
    pub skipped: Vec<(String, Skip)>,
}

#[derive(Debug)]
pub struct Campaign {
    template: Template,
    smart: bool,
}

impl Campaign {
    pub fn new(template: &str) -> Result<Campaign, Error> {
        Ok(Campaign { template: Template::parse(template)?, smart: false })
    }

    pub fn smart_encoding(self, smart: bool) -> Campaign {
        Campaign { smart, ..self }
    }

    pub fn prepare(&self, contacts: &[Contact]) -> Batch {
        let mut batch = Batch::default();
        let mut seen = HashSet::new();
        for contact in contacts {
            let outcome = if seen.insert(contact.number()) {
                self.compose(contact)
            } else {
                Err(Skip::Duplicate)
            };
            match outcome {
                Ok(message) => batch.messages.push(message),
                Err(reason) => batch.skipped.push((contact.number().to_string(), reason)),
            }
        }
        batch
    }

    fn compose(&self, contact: &Contact) -> Result<Message, Skip> {
        if contact.has_opted_out() {
            return Err(Skip::OptedOut);
        }
        let mut text = self.template.render(contact).map_err(Skip::MissingField)?;
        if self.smart {
            text = smart::apply(&text);
        }
        if text.is_empty() {
            return Err(Skip::Empty);
        }
        Ok(Message { to: contact.number().to_string(), encoding: Encoding::detect(&text), text })
    }
}
