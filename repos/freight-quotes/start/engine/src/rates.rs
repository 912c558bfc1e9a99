use crate::{Offer, Parcel, Tariff};

pub fn chargeable_grams(tariff: &Tariff, parcels: &[Parcel]) -> u64 {
    todo!("GAP: rule 1")
}

/// Freight before fuel, for a weight that is already chargeable.
pub fn freight_cents(tariff: &Tariff, grams: u64) -> u64 {
    todo!("GAP: rule 2")
}

pub fn offers(tariffs: &[Tariff], zone: &str, parcels: &[Parcel]) -> Vec<Offer> {
    todo!("GAP: rules 3 and 4")
}
