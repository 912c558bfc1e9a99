use crate::time::Stamp;
use crate::Side;

#[derive(Debug, Clone)]
pub enum Action {
    Place { hour: u8, side: Side, price: i64, quantity: u64 },
    Amend { price: i64, quantity: u64 },
    Cancel,
}

#[derive(Debug, Clone)]
pub struct Message {
    pub received: Stamp,
    pub reference: String,
    pub order: String,
    pub action: Action,
}

impl Message {
    pub fn parse(line: &str) -> Option<Message> {
        let words: Vec<&str> = line.split_whitespace().collect();
        let [received, reference, verb, order, details @ ..] = words.as_slice() else {
            return None;
        };
        let action = match (*verb, details) {
            ("place", [h, s, p, q]) => Action::Place {
                hour: hour(h)?,
                side: side(s)?,
                price: price(p)?,
                quantity: quantity(q)?,
            },
            ("amend", [p, q]) => Action::Amend { price: price(p)?, quantity: quantity(q)? },
            ("cancel", []) => Action::Cancel,
            _ => return None,
        };
        Some(Message {
            received: Stamp::parse(received)?,
            reference: is_reference(reference).then(|| reference.to_string())?,
            order: order.to_string(),
            action,
        })
    }
}

fn is_reference(text: &str) -> bool {
    text.split_once('-').is_some_and(|(gateway, number)| {
        !gateway.is_empty()
            && gateway.bytes().all(|b| b.is_ascii_lowercase())
            && digits(number).is_some()
    })
}

fn digits(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

/// The day on which the clocks go back has 25 hours.
fn hour(text: &str) -> Option<u8> {
    digits(text).filter(|hour| (1..=25).contains(hour)).map(|hour| hour as u8)
}

fn side(text: &str) -> Option<Side> {
    match text {
        "buy" => Some(Side::Buy),
        "sell" => Some(Side::Sell),
        _ => None,
    }
}

fn price(text: &str) -> Option<i64> {
    let (sign, amount) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (euros, cents) = amount.split_once('.').filter(|(_, cents)| cents.len() == 2)?;
    Some(sign * (i64::from(digits(euros)?) * 100 + i64::from(digits(cents)?)))
}

fn quantity(text: &str) -> Option<u64> {
    digits(text).filter(|&mwh| mwh > 0).map(u64::from)
}
