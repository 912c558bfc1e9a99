use crate::{Offer, Parcel, Tariff};

const STEP_GRAMS: u64 = 500;

pub fn chargeable_grams(tariff: &Tariff, parcels: &[Parcel]) -> u64 {
    let actual: u64 = parcels.iter().map(|p| p.grams).sum();
    let cm3: u64 = parcels.iter().map(volume_cm3).sum();
    let volumetric = (cm3 * 1000).div_ceil(tariff.cm3_per_kg);
    actual.max(volumetric).next_multiple_of(STEP_GRAMS)
}

/// Freight before fuel, for a weight that is already chargeable.
pub fn freight_cents(tariff: &Tariff, grams: u64) -> u64 {
    let reached = tariff
        .breaks
        .iter()
        .filter(|b| b.from_grams <= grams)
        .max_by_key(|b| b.from_grams)
        .expect("one break starts at 0 g");
    let millicents = tariff
        .breaks
        .iter()
        .filter(|b| b.from_grams > grams)
        .map(|b| b.from_grams * b.cents_per_kg)
        .fold(grams * reached.cents_per_kg, u64::min);
    divide_half_up(millicents, 1000).max(tariff.minimum_cents)
}

pub fn offers(tariffs: &[Tariff], zone: &str, parcels: &[Parcel]) -> Vec<Offer> {
    let Some(longest_side) = parcels.iter().flat_map(|p| p.sides_cm).max() else {
        return Vec::new();
    };
    let all: Vec<Offer> = tariffs
        .iter()
        .filter(|t| t.zone == zone && longest_side <= t.max_side_cm)
        .map(|t| price(t, parcels))
        .collect();
    let mut kept = all.clone();
    kept.retain(|offer| !all.iter().any(|other| beats(other, offer)));
    kept.sort_by_key(|o| (o.total_cents, o.days, o.service.clone()));
    kept
}

fn price(tariff: &Tariff, parcels: &[Parcel]) -> Offer {
    let grams = chargeable_grams(tariff, parcels);
    let freight = freight_cents(tariff, grams);
    Offer {
        service: tariff.service.clone(),
        days: tariff.days,
        chargeable_grams: grams,
        total_cents: freight + divide_half_up(freight * tariff.fuel_bp, 10_000),
    }
}

fn beats(a: &Offer, b: &Offer) -> bool {
    a.total_cents < b.total_cents && a.days < b.days
}

fn volume_cm3(parcel: &Parcel) -> u64 {
    parcel.sides_cm.iter().product()
}

fn divide_half_up(amount: u64, divisor: u64) -> u64 {
    (amount + divisor / 2) / divisor
}
