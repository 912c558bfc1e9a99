use crate::allocation::{allocate, Fill};
use crate::book::Book;
use crate::Side;
use std::cmp::Reverse;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outcome {
    pub hour: u8,
    pub price: i64,
    pub volume: u64,
    pub bought: Vec<Fill>,
    pub sold: Vec<Fill>,
}

struct Candidate {
    price: i64,
    volume: u64,
    imbalance: u64,
}

impl Candidate {
    fn at(book: &Book, price: i64) -> Candidate {
        let demand = book.volume_at(Side::Buy, price);
        let supply = book.volume_at(Side::Sell, price);
        Candidate { price, volume: demand.min(supply), imbalance: demand.abs_diff(supply) }
    }
}

pub fn clear(hour: u8, book: &Book) -> Option<Outcome> {
    let Candidate { price, volume, .. } = book
        .prices()
        .into_iter()
        .map(|price| Candidate::at(book, price))
        .filter(|candidate| candidate.volume > 0)
        .min_by_key(|candidate| (Reverse(candidate.volume), candidate.imbalance))?;
    Some(Outcome {
        hour,
        price,
        volume,
        bought: allocate(book, Side::Buy, price, volume),
        sold: allocate(book, Side::Sell, price, volume),
    })
}
