pub mod rates;

#[derive(Clone, Copy, Debug)]
pub struct Parcel {
    pub sides_cm: [u64; 3],
    pub grams: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Break {
    pub from_grams: u64,
    pub cents_per_kg: u64,
}

#[derive(Clone, Debug)]
pub struct Tariff {
    pub service: String,
    pub zone: String,
    pub days: u32,
    pub max_side_cm: u64,
    pub cm3_per_kg: u64,
    /// In any order. One starts at 0 g, and no two start at the same weight.
    pub breaks: Vec<Break>,
    pub minimum_cents: u64,
    /// Basis points: 100 is 1%.
    pub fuel_bp: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offer {
    pub service: String,
    pub days: u32,
    pub chargeable_grams: u64,
    pub total_cents: u64,
}
