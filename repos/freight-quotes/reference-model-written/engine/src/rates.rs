use crate::{Offer, Parcel, Tariff};

const GRAMS_PER_KG: u128 = 1000;
const WEIGHT_STEP_GRAMS: u128 = 500;
const BASIS_POINTS: u128 = 10_000;

pub fn chargeable_grams(tariff: &Tariff, parcels: &[Parcel]) -> u64 {
    let actual: u128 = parcels.iter().map(|p| u128::from(p.grams)).sum();
    let cm3: u128 = parcels.iter().map(volume_cm3).sum();
    // Rounding up to a whole gram first cannot change which step the weight rounds up to.
    let volumetric = (cm3 * GRAMS_PER_KG).div_ceil(u128::from(tariff.cm3_per_kg));
    narrow(actual.max(volumetric).next_multiple_of(WEIGHT_STEP_GRAMS))
}

/// Freight before fuel, for a weight that is already chargeable.
pub fn freight_cents(tariff: &Tariff, grams: u64) -> u64 {
    let reached = tariff
        .breaks
        .iter()
        .filter(|b| b.from_grams <= grams)
        .max_by_key(|b| b.from_grams)
        .expect("a tariff has a break that starts at 0 g");
    // Grams times cents per kg: thousandths of a cent.
    let own_price = u128::from(grams) * u128::from(reached.cents_per_kg);
    let lowest = tariff
        .breaks
        .iter()
        .filter(|b| b.from_grams > grams)
        .map(|b| u128::from(b.from_grams) * u128::from(b.cents_per_kg))
        .fold(own_price, |lowest, price| lowest.min(price));
    narrow(div_half_up(lowest, GRAMS_PER_KG)).max(tariff.minimum_cents)
}

pub fn offers(tariffs: &[Tariff], zone: &str, parcels: &[Parcel]) -> Vec<Offer> {
    if parcels.is_empty() {
        return Vec::new();
    }
    let all: Vec<Offer> = tariffs
        .iter()
        .filter(|t| t.zone == zone && fits(t, parcels))
        .map(|t| offer(t, parcels))
        .collect();
    let mut kept: Vec<Offer> = all
        .iter()
        .filter(|o| !all.iter().any(|other| other.total_cents < o.total_cents && other.days < o.days))
        .cloned()
        .collect();
    kept.sort_by(|a, b| (a.total_cents, a.days, &a.service).cmp(&(b.total_cents, b.days, &b.service)));
    kept
}

fn offer(tariff: &Tariff, parcels: &[Parcel]) -> Offer {
    let grams = chargeable_grams(tariff, parcels);
    let freight = u128::from(freight_cents(tariff, grams));
    let fuel = div_half_up(freight * u128::from(tariff.fuel_bp), BASIS_POINTS);
    Offer {
        service: tariff.service.clone(),
        days: tariff.days,
        chargeable_grams: grams,
        total_cents: narrow(freight + fuel),
    }
}

fn fits(tariff: &Tariff, parcels: &[Parcel]) -> bool {
    parcels.iter().flat_map(|p| p.sides_cm).all(|side| side <= tariff.max_side_cm)
}

fn volume_cm3(parcel: &Parcel) -> u128 {
    parcel.sides_cm.iter().map(|&side| u128::from(side)).product()
}

fn div_half_up(numerator: u128, denominator: u128) -> u128 {
    (numerator + denominator / 2) / denominator
}

fn narrow(value: u128) -> u64 {
    u64::try_from(value).expect("weights and prices fit in 64 bits")
}
