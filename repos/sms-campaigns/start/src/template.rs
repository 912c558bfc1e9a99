use crate::filters::Filter;
use crate::{Contact, Error};

#[derive(Debug)]
enum Piece {
    Text(String),
    Field { name: String, filters: Vec<Filter> },
}

#[derive(Debug)]
pub struct Template {
    pieces: Vec<Piece>,
}

impl Template {
    pub fn parse(source: &str) -> Result<Template, Error> {
        let mut pieces = Vec::new();
        let mut rest = source;
        while let Some(open) = rest.find("{{") {
            pieces.push(Piece::Text(rest[..open].to_string()));
            let inner = &rest[open + 2..];
            let close = inner.find("}}").ok_or_else(|| Error::BadTemplate(inner.to_string()))?;
            pieces.push(field(&inner[..close])?);
            rest = &inner[close + 2..];
        }
        pieces.push(Piece::Text(rest.to_string()));
        Ok(Template { pieces })
    }

    /// The text for one contact, or the name of the first field that is missing.
    pub fn render(&self, contact: &Contact) -> Result<String, String> {
        let mut out = String::new();
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => out.push_str(text),
                Piece::Field { name, filters } => {
                    let value = contact.field(name).map(str::to_string);
                    let value = filters.iter().fold(value, |value, filter| filter.apply(value));
                    out.push_str(&value.ok_or_else(|| name.clone())?);
                }
            }
        }
        Ok(out)
    }
}

fn field(source: &str) -> Result<Piece, Error> {
    let mut words = source.split('|').map(str::trim);
    let name = words.next().unwrap_or("");
    if name.is_empty() {
        return Err(Error::BadTemplate(source.to_string()));
    }
    let filters = words.map(Filter::parse).collect::<Result<_, _>>()?;
    Ok(Piece::Field { name: name.to_string(), filters })
}
