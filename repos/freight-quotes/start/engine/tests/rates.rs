use freight::rates::{chargeable_grams, freight_cents, offers};
use freight::{Break, Parcel, Tariff};

const BOX: Parcel = Parcel { sides_cm: [40, 30, 20], grams: 2100 };

fn road() -> Tariff {
    Tariff {
        service: "Road".into(),
        zone: "DE".into(),
        days: 3,
        max_side_cm: 120,
        cm3_per_kg: 5000,
        breaks: vec![Break { from_grams: 0, cents_per_kg: 200 }, Break { from_grams: 20_000, cents_per_kg: 150 }],
        minimum_cents: 600,
        fuel_bp: 1000,
    }
}

#[test]
fn a_light_box_is_charged_by_volume() {
    assert_eq!(chargeable_grams(&road(), &[BOX]), 5000);
}

#[test]
fn freight_follows_the_breaks() {
    assert_eq!([500, 10_000, 18_000, 30_000].map(|g| freight_cents(&road(), g)), [600, 2000, 3000, 4500]);
}

#[test]
fn an_offer_includes_fuel() {
    assert_eq!(offers(&[road()], "DE", &[BOX])[0].total_cents, 1100);
}
