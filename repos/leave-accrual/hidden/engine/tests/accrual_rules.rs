use leave::accrual::{balance, entitlement, Contract};
use leave::calendar::Date;

fn d(year: i32, month: u32, day: u32) -> Date {
    Date::new(year, month, day).unwrap()
}

fn contract(start: Date, end: Option<Date>, annual: i64, days_a_week: usize) -> Contract {
    Contract {
        start,
        end,
        annual,
        week: std::array::from_fn(|day| day < days_a_week),
    }
}

fn since_2023(annual: i64) -> Contract {
    contract(d(2023, 1, 1), None, annual, 5)
}

fn june(year: i32, count: u32) -> Vec<Date> {
    (1..=count).map(|day| d(year, 6, day)).collect()
}

/// Entitled, carried, taken, expired and remaining.
fn amounts(contract: &Contract, year: i32, leave: &[Date]) -> [i64; 5] {
    let b = balance(contract, year, leave);
    [b.entitled, b.carried, b.taken, b.expired, b.remaining]
}

#[test]
fn a_whole_year_earns_the_annual_amount() {
    assert_eq!(
        [2023, 2024, 2100].map(|year| entitlement(&since_2023(200), year)),
        [200; 3]
    );
}

#[test]
fn years_outside_the_contract_earn_nothing() {
    let fixed = contract(d(2023, 5, 1), Some(d(2024, 5, 1)), 50, 5);
    assert_eq!(
        [2020, 2022, 2025, 2030].map(|year| entitlement(&fixed, year)),
        [0; 4]
    );
}

#[test]
fn the_week_scales_the_entitlement() {
    let earned =
        [0, 1, 3, 4, 6].map(|days| entitlement(&contract(d(2023, 1, 1), None, 56, days), 2023));
    assert_eq!(earned, [0, 11, 34, 45, 67]);
}

#[test]
fn the_first_and_last_days_are_employed() {
    let day = d(2023, 12, 31);
    assert_eq!(entitlement(&contract(day, Some(day), 200, 5), 2023), 1);
}

#[test]
fn a_leaver_earns_up_to_the_last_day() {
    // 50 * 90 / 365 = 12.33
    assert_eq!(
        entitlement(&contract(d(2020, 8, 1), Some(d(2023, 3, 31)), 50, 5), 2023),
        12
    );
}

#[test]
fn a_leap_year_has_366_days() {
    // 50 * 84 / 366 = 11.48, where 365 would give 11.51
    assert_eq!(
        entitlement(&contract(d(2024, 10, 9), None, 50, 5), 2024),
        11
    );
}

#[test]
fn ties_round_up() {
    // 183 of 366 days
    let earned =
        [49, 51].map(|annual| entitlement(&contract(d(2024, 7, 2), None, annual, 5), 2024));
    assert_eq!(earned, [25, 26]);
}

#[test]
fn rounding_happens_once() {
    // 51 * 3/5 * 183/366 = 15.3, where rounding either factor first would give 16
    assert_eq!(entitlement(&contract(d(2024, 7, 2), None, 51, 3), 2024), 15);
}

#[test]
fn nothing_is_carried_into_the_first_year_or_before() {
    assert_eq!(
        amounts(&since_2023(50), 2023, &june(2023, 3)),
        [50, 0, 6, 0, 44]
    );
    assert_eq!(amounts(&since_2023(50), 2021, &june(2023, 3)), [0; 5]);
}

#[test]
fn less_than_the_limit_is_carried_whole() {
    assert_eq!(
        amounts(&since_2023(45), 2024, &june(2023, 19)),
        [45, 7, 0, 7, 45]
    );
}

#[test]
fn carried_leave_lasts_through_the_end_of_march() {
    let leave = [d(2025, 4, 1), d(2025, 3, 31), d(2025, 1, 1)];
    assert_eq!(amounts(&since_2023(50), 2025, &leave), [50, 10, 6, 6, 48]);
}

#[test]
fn early_leave_beyond_the_carried_comes_from_the_entitlement() {
    let leave: Vec<_> = (1..=8).map(|day| d(2024, 2, day)).collect();
    assert_eq!(amounts(&since_2023(50), 2024, &leave), [50, 10, 16, 0, 44]);
}

#[test]
fn a_debt_is_carried_in_full() {
    let leave = june(2023, 17);
    assert_eq!(amounts(&since_2023(20), 2023, &leave), [20, 0, 34, 0, -14]);
    assert_eq!(amounts(&since_2023(20), 2024, &leave), [20, -14, 0, 0, 6]);
    assert_eq!(amounts(&since_2023(20), 2025, &leave), [20, 6, 0, 6, 20]);
}

#[test]
fn expired_leave_is_not_carried_again() {
    assert_eq!(
        amounts(&since_2023(20), 2025, &june(2024, 9)),
        [20, 2, 0, 2, 20]
    );
}

#[test]
fn leave_in_other_years_is_not_taken_in_this_one() {
    let leave = [d(2025, 1, 6), d(2023, 2, 1), d(2024, 8, 1)];
    assert_eq!(amounts(&since_2023(50), 2024, &leave), [50, 10, 2, 10, 48]);
}

#[test]
fn carried_leave_expires_after_the_contract_has_ended() {
    let fixed = contract(d(2023, 1, 1), Some(d(2023, 12, 31)), 50, 5);
    assert_eq!(amounts(&fixed, 2024, &[]), [0, 10, 0, 10, 0]);
    assert_eq!(amounts(&fixed, 2025, &[]), [0; 5]);
}

#[test]
fn the_first_and_last_years_of_the_calendar_earn_leave() {
    let always = contract(d(1, 1, 1), None, 50, 5);
    assert_eq!([1, 9999].map(|year| entitlement(&always, year)), [50; 2]);
}

#[test]
fn random_contracts_follow_all_the_rules_together() {
    let mut state = 29u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    let calendar: Vec<Date> = (2022..=2026)
        .flat_map(|year| (1..=12).map(move |month| (year, month)))
        .flat_map(|(year, month)| (1..=31).filter_map(move |day| Date::new(year, month, day)))
        .collect();
    for _ in 0..150 {
        let start = below(900);
        let end = (below(3) > 0).then(|| start + below(900));
        let employed = &calendar[start..=end.unwrap_or(calendar.len() - 1)];
        let days_a_week = below(8);
        let terms = contract(calendar[start], end.map(|n| calendar[n]), below(61) as i64, days_a_week);
        let rarity = 10 + below(60);
        let leave: Vec<Date> = employed.iter().rev().copied().filter(|_| below(rarity) == 0).collect();
        let mut remaining = 0;
        for year in 2021..=2026 {
            let count = |days: &[Date], months: u32| {
                days.iter().filter(|day| day.year == year && day.month <= months).count() as i64
            };
            let share = terms.annual * days_a_week as i64 * count(employed, 12);
            let whole = if year == 2024 { 5 * 366 } else { 5 * 365 };
            let entitled = share / whole + i64::from(share % whole * 2 >= whole);
            let (carried, taken) = (remaining.min(10), 2 * count(&leave, 12));
            let expired = (carried - 2 * count(&leave, 3)).max(0);
            remaining = entitled + carried - expired - taken;
            let expected = [entitled, carried, taken, expired, remaining];
            assert_eq!(amounts(&terms, year, &leave), expected, "{terms:?} in {year}");
        }
    }
}
