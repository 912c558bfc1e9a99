use crate::Error;

#[derive(Debug)]
pub enum Filter {
    Upper,
    Max(usize),
    Default(String),
}

impl Filter {
    pub fn parse(source: &str) -> Result<Filter, Error> {
        let bad = || Error::BadTemplate(source.to_string());
        match source.split_once(':') {
            None if source == "upper" => Ok(Filter::Upper),
            Some(("max", limit)) => limit.parse().map(Filter::Max).map_err(|_| bad()),
            Some(("default", text)) => Ok(Filter::Default(text.to_string())),
            _ => Err(bad()),
        }
    }

    /// `None` stands for a missing field.
    pub fn apply(&self, value: Option<String>) -> Option<String> {
        match self {
            Filter::Upper => value.map(|text| text.to_uppercase()),
            Filter::Max(limit) => value.map(|text| shorten(&text, *limit)),
            Filter::Default(text) => value.filter(|v| !v.is_empty()).or_else(|| Some(text.clone())),
        }
    }
}

fn shorten(text: &str, limit: usize) -> String {
    text.chars().take(limit).collect()
}
