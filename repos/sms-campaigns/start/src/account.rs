use crate::{quote, segment, Batch, Encoding, Error, Tariff};

/// One part, as handed to the carrier.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Submission {
    pub to: String,
    pub encoding: Encoding,
    /// This part's number, from 1, and the number of parts in its message.
    pub position: (usize, usize),
    pub units: Vec<u16>,
}

impl Submission {
    /// What the handset shows for this part.
    pub fn shown(&self) -> String {
        self.encoding.decode(&self.units)
    }
}

#[derive(Debug)]
pub struct Account {
    tariff: Tariff,
    balance: u64,
}

impl Account {
    pub fn new(tariff: Tariff, balance: u64) -> Account {
        Account { tariff, balance }
    }

    pub fn balance(&self) -> u64 {
        self.balance
    }

    pub fn send(&mut self, batch: &Batch) -> Result<Vec<Submission>, Error> {
        let needed = quote(batch, &self.tariff)?.cost;
        if needed > self.balance {
            return Err(Error::InsufficientFunds { needed, balance: self.balance });
        }
        let mut submissions = Vec::new();
        for message in &batch.messages {
            let parts = segment::split(message);
            let count = parts.len();
            submissions.extend(parts.into_iter().zip(1..).map(|(units, number)| Submission {
                to: message.to.clone(),
                encoding: message.encoding,
                position: (number, count),
                units,
            }));
        }
        self.balance -= needed;
        Ok(submissions)
    }
}
