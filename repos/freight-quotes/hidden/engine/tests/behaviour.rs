use freight::rates::{chargeable_grams, freight_cents, offers};
use freight::{Break, Offer, Parcel, Tariff};

const KILO: Parcel = Parcel { sides_cm: [10, 10, 10], grams: 1000 };

fn parcel(sides_cm: [u64; 3], grams: u64) -> Parcel {
    Parcel { sides_cm, grams }
}

fn tariff(breaks: &[(u64, u64)]) -> Tariff {
    Tariff {
        service: "Road".into(),
        zone: "DE".into(),
        days: 3,
        max_side_cm: 120,
        cm3_per_kg: 6000,
        breaks: breaks.iter().map(|&(from_grams, cents_per_kg)| Break { from_grams, cents_per_kg }).collect(),
        minimum_cents: 0,
        fuel_bp: 0,
    }
}

fn flat(service: &str, cents_per_kg: u64, days: u32) -> Tariff {
    Tariff { service: service.into(), days, ..tariff(&[(0, cents_per_kg)]) }
}

fn weigh(parcels: &[Parcel]) -> u64 {
    chargeable_grams(&tariff(&[(0, 100)]), parcels)
}

fn total(tariff: Tariff) -> u64 {
    offers(&[tariff], "DE", &[KILO])[0].total_cents
}

fn services(tariffs: &[Tariff], parcels: &[Parcel]) -> Vec<String> {
    offers(tariffs, "DE", parcels).into_iter().map(|o| o.service).collect()
}

#[test]
fn actual_weight_rounds_up_to_half_kilos() {
    assert_eq!([1, 500, 501, 2000].map(|g| weigh(&[parcel([1, 1, 1], g)])), [500, 500, 1000, 2000]);
}

#[test]
fn a_fraction_of_a_volumetric_gram_counts() {
    assert_eq!(weigh(&[parcel([30, 10, 10], 1)]), 500);
    assert_eq!(weigh(&[parcel([30, 10, 10], 1), parcel([1, 1, 1], 1)]), 1000);
}

#[test]
fn parcels_are_not_rounded_one_by_one() {
    assert_eq!(weigh(&[parcel([1, 1, 1], 100); 4]), 500);
    assert_eq!(weigh(&[parcel([10, 10, 10], 1); 3]), 500);
}

#[test]
fn weights_are_compared_for_the_whole_shipment() {
    assert_eq!(weigh(&[parcel([10, 10, 10], 9000), parcel([60, 40, 25], 500)]), 10_500);
}

#[test]
fn the_whole_weight_takes_the_rate_of_its_break() {
    let t = tariff(&[(0, 200), (10_000, 195), (50_000, 190)]);
    assert_eq!([9500, 10_000, 20_000, 60_000].map(|g| freight_cents(&t, g)), [1900, 1950, 3900, 11_400]);
}

#[test]
fn breaks_come_in_any_order() {
    let t = tariff(&[(10_000, 150), (50_000, 100), (0, 200)]);
    assert_eq!([1000, 9000, 20_000, 60_000].map(|g| freight_cents(&t, g)), [200, 1500, 3000, 6000]);
}

#[test]
fn the_cheapest_heavier_break_need_not_be_the_next() {
    let t = tariff(&[(0, 500), (10_000, 440), (12_000, 300), (40_000, 100)]);
    assert_eq!(freight_cents(&t, 9000), 3600);
}

#[test]
fn a_lighter_break_never_applies_even_if_cheaper() {
    let t = tariff(&[(0, 100), (30_000, 250)]);
    assert_eq!([29_500, 30_000, 40_000].map(|g| freight_cents(&t, g)), [2950, 7500, 10_000]);
}

#[test]
fn freight_rounds_to_the_nearest_cent_with_halves_up() {
    assert_eq!(freight_cents(&tariff(&[(0, 201)]), 500), 101);
    assert_eq!(freight_cents(&tariff(&[(0, 900), (1100, 101)]), 1000), 111);
    assert_eq!(freight_cents(&tariff(&[(0, 900), (1500, 103)]), 1000), 155);
}

#[test]
fn the_minimum_also_holds_for_a_heavier_break() {
    let t = Tariff { minimum_cents: 1200, ..tariff(&[(0, 200), (10_000, 100)]) };
    assert_eq!([9000, 13_000].map(|g| freight_cents(&t, g)), [1200, 1300]);
}

#[test]
fn fuel_rounds_to_the_nearest_cent_with_halves_up() {
    let totals = [1249, 1250, 1450].map(|fuel_bp| total(Tariff { fuel_bp, ..flat("Road", 100, 3) }));
    assert_eq!(totals, [112, 113, 115]);
}

#[test]
fn fuel_is_charged_on_the_minimum() {
    assert_eq!(total(Tariff { minimum_cents: 900, fuel_bp: 1000, ..flat("Road", 100, 3) }), 990);
}

#[test]
fn fuel_is_charged_on_rounded_freight() {
    let t = Tariff { fuel_bp: 1000, ..flat("Road", 209, 3) };
    assert_eq!(offers(&[t], "DE", &[parcel([1, 1, 1], 500)])[0].total_cents, 116);
}

#[test]
fn an_offer_shows_the_chargeable_weight_not_the_break() {
    let found = offers(&[tariff(&[(0, 200), (10_000, 100)])], "DE", &[parcel([1, 1, 1], 8200)]);
    assert_eq!(found, [Offer { service: "Road".into(), days: 3, chargeable_grams: 8500, total_cents: 1000 }]);
}

#[test]
fn each_tariff_weighs_with_its_own_divisor() {
    let tariffs = [flat("A", 100, 3), Tariff { cm3_per_kg: 4000, ..flat("B", 100, 3) }];
    let found = offers(&tariffs, "DE", &[parcel([40, 30, 20], 100)]);
    assert_eq!(found.iter().map(|o| o.chargeable_grams).collect::<Vec<_>>(), [4000, 6000]);
}

#[test]
fn every_side_of_every_parcel_must_fit() {
    let tariffs = [flat("Road", 100, 3)];
    assert_eq!(services(&tariffs, &[parcel([120, 120, 120], 1)]), ["Road"]);
    for sides in [[121, 1, 1], [1, 121, 1], [1, 1, 121]] {
        assert!(services(&tariffs, &[KILO, parcel(sides, 1)]).is_empty(), "{sides:?}");
    }
}

#[test]
fn no_parcels_or_no_tariffs_give_no_offers() {
    assert!(services(&[flat("Road", 100, 3)], &[]).is_empty());
    assert!(services(&[], &[KILO]).is_empty());
}

#[test]
fn a_tariff_that_makes_no_offer_beats_nobody() {
    let elsewhere = Tariff { zone: "NO".into(), ..flat("Elsewhere", 50, 1) };
    let letters = Tariff { max_side_cm: 5, ..flat("Letters", 50, 1) };
    assert_eq!(services(&[elsewhere, letters, flat("Road", 100, 3)], &[KILO]), ["Road"]);
}

#[test]
fn dearer_and_slower_offers_are_dropped() {
    let tariffs = [flat("C", 300, 4), flat("D", 400, 1), flat("A", 100, 3), flat("B", 200, 9)];
    assert_eq!(services(&tariffs, &[KILO]), ["A", "D"]);
}

#[test]
fn ties_are_kept_and_sorted_by_total_then_days_then_service() {
    let tariffs = [flat("A", 1000, 2), flat("B", 900, 5), flat("D", 900, 2), flat("C", 900, 2)];
    assert_eq!(services(&tariffs, &[KILO]), ["C", "D", "B", "A"]);
}

#[test]
fn offers_are_compared_with_fuel_included() {
    let tariffs = [Tariff { fuel_bp: 2000, ..flat("A", 100, 2) }, flat("B", 110, 3)];
    assert_eq!(services(&tariffs, &[KILO]), ["B", "A"]);
}

#[test]
fn the_largest_shipment_is_priced_exactly() {
    let t = Tariff { max_side_cm: 300, fuel_bp: 1725, ..flat("Road", 1195, 3) };
    let found = offers(&[t], "DE", &[parcel([300, 300, 300], 1_000_000); 20]);
    assert_eq!((found[0].chargeable_grams, found[0].total_cents), (90_000_000, 126_102_375));
}

struct Random(u64);

impl Random {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        choices[(self.0 >> 33) as usize % choices.len()]
    }

    fn tariff(&mut self, service: &str) -> Tariff {
        let mut breaks = Vec::new();
        for from_grams in [5000, 1100, 0, 20_000, 2500] {
            if from_grams == 0 || self.pick(&[true, false]) {
                breaks.push((from_grams, self.pick(&[45, 101, 101, 150, 233, 900])));
            }
        }
        Tariff {
            service: service.into(),
            zone: self.pick(&["DE", "DE", "DE", "NO"]).into(),
            days: self.pick(&[1, 2, 2, 10]),
            max_side_cm: self.pick(&[30, 45, 120, 120]),
            cm3_per_kg: self.pick(&[3333, 4000, 6000]),
            minimum_cents: self.pick(&[0, 250, 900]),
            fuel_bp: self.pick(&[0, 0, 850, 1250]),
            ..tariff(&breaks)
        }
    }
}

fn nearest(amount: u64, divisor: u64) -> u64 {
    amount / divisor + u64::from(amount % divisor * 2 >= divisor)
}

/// Rules 1 to 3, by counting and trying everything.
fn plain_offer(t: &Tariff, parcels: &[Parcel]) -> Offer {
    let actual: u64 = parcels.iter().map(|p| p.grams).sum();
    let cm3: u64 = parcels.iter().map(|p| p.sides_cm[0] * p.sides_cm[1] * p.sides_cm[2]).sum();
    let mut grams = 0;
    while grams < actual || grams * t.cm3_per_kg < cm3 * 1000 {
        grams += 500;
    }
    let mut prices = Vec::new();
    for b in &t.breaks {
        if !t.breaks.iter().any(|next| b.from_grams < next.from_grams && next.from_grams <= grams) {
            prices.push(grams.max(b.from_grams) * b.cents_per_kg);
        }
    }
    let freight = nearest(prices.into_iter().min().unwrap(), 1000).max(t.minimum_cents);
    let total_cents = nearest(freight * (10_000 + t.fuel_bp), 10_000);
    Offer { service: t.service.clone(), days: t.days, chargeable_grams: grams, total_cents }
}

#[test]
fn random_shipments_follow_all_the_rules_together() {
    let mut random = Random(41);
    for _ in 0..2000 {
        let tariffs = ["Sea", "Air", "Road", "Bike", "Rail"].map(|service| random.tariff(service));
        let parcels: Vec<Parcel> = (0..random.pick(&[1, 1, 2, 3]))
            .map(|_| parcel([0; 3].map(|_| random.pick(&[1, 10, 17, 30, 45])), random.pick(&[1, 500, 999, 2500, 9001])))
            .collect();
        let fits = |t: &Tariff| parcels.iter().all(|p| p.sides_cm.iter().all(|&side| side <= t.max_side_cm));
        let made: Vec<Offer> =
            tariffs.iter().filter(|t| t.zone == "DE" && fits(t)).map(|t| plain_offer(t, &parcels)).collect();
        let mut expected = made.clone();
        expected.retain(|o| made.iter().all(|other| other.total_cents >= o.total_cents || other.days >= o.days));
        expected.sort_by_key(|o| (o.total_cents, o.days, o.service.clone()));
        assert_eq!(offers(&tariffs, "DE", &parcels), expected, "{tariffs:?} {parcels:?}");
    }
}
