use crate::{segment, Batch, Error, MAX_PARTS};

#[derive(Debug, Default)]
pub struct Tariff {
    rates: Vec<(String, u64)>,
}

impl Tariff {
    pub fn with_rate(mut self, prefix: &str, per_part: u64) -> Tariff {
        self.rates.push((prefix.to_string(), per_part));
        self
    }

    fn rate(&self, number: &str) -> Result<u64, Error> {
        self.rates
            .iter()
            .filter(|(prefix, _)| number.starts_with(prefix))
            .max_by_key(|(prefix, _)| prefix.len())
            .map(|(_, rate)| *rate)
            .ok_or_else(|| Error::NoRoute(number.to_string()))
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Quote {
    pub parts: usize,
    pub cost: u64,
}

pub fn quote(batch: &Batch, tariff: &Tariff) -> Result<Quote, Error> {
    let mut total = Quote::default();
    for message in &batch.messages {
        // The same split as for sending, so we charge for exactly what the carrier receives.
        let parts = segment::split(message).len();
        if parts > MAX_PARTS {
            return Err(Error::TooLong { to: message.to.clone(), parts });
        }
        total.parts += parts;
        total.cost += parts as u64 * tariff.rate(&message.to)?;
    }
    Ok(total)
}
