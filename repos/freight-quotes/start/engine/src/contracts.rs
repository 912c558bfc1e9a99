//! The tariffs agreed with our carriers.

use freight::{Break, Tariff};

pub fn tariffs() -> Vec<Tariff> {
    vec![
        air("Air Express", "DE", 1, &[(0, 895), (10_000, 745), (45_000, 590)]),
        road("Road Saver", "DE", 5, &[(0, 225), (20_000, 180), (100_000, 135)]),
        road("Road Direct", "DE", 3, &[(0, 310), (30_000, 205), (100_000, 120)]),
        air("Air Express", "NO", 2, &[(0, 1195), (45_000, 860)]),
        road("Road Saver", "NO", 7, &[(0, 415), (50_000, 330)]),
    ]
}

fn road(service: &str, zone: &str, days: u32, breaks: &[(u64, u64)]) -> Tariff {
    Tariff {
        service: service.into(),
        zone: zone.into(),
        days,
        max_side_cm: 240,
        cm3_per_kg: 4000,
        breaks: breaks.iter().map(|&(from_grams, cents_per_kg)| Break { from_grams, cents_per_kg }).collect(),
        minimum_cents: 900,
        fuel_bp: 850,
    }
}

fn air(service: &str, zone: &str, days: u32, breaks: &[(u64, u64)]) -> Tariff {
    Tariff { max_side_cm: 120, cm3_per_kg: 6000, minimum_cents: 2500, fuel_bp: 1725, ..road(service, zone, days, breaks) }
}
