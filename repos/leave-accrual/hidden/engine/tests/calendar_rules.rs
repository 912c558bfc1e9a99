use leave::calendar::{days_in_month, working_days, Date, Week};

const WEEKDAYS: Week = [true, true, true, true, true, false, false];
const EVERY_DAY: Week = [true; 7];

fn d(year: i32, month: u32, day: u32) -> Date {
    Date::new(year, month, day).unwrap()
}

fn december(year: i32, days: &[u32]) -> Vec<Date> {
    days.iter().map(|&day| d(year, 12, day)).collect()
}

#[test]
fn months_have_their_lengths() {
    let lengths: Vec<_> = (1..=12).map(|month| days_in_month(2023, month)).collect();
    assert_eq!(lengths, [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]);
}

#[test]
fn centuries_leap_only_every_four_hundred_years() {
    let lengths = [1900, 2000, 2024, 2100].map(|year| days_in_month(year, 2));
    assert_eq!(lengths, [28, 29, 29, 28]);
}

#[test]
fn days_are_numbered_from_the_first_of_the_calendar() {
    assert_eq!(d(1, 1, 1).number(), 0);
    assert_eq!(d(1970, 1, 1).number(), 719_162);
    assert_eq!(d(2000, 2, 29).number(), 730_178);
    assert_eq!(d(2024, 3, 1).number(), 738_945);
    assert_eq!(d(2100, 3, 1).number(), 766_703);
    assert_eq!(d(9999, 12, 31).number(), 3_652_058);
}

#[test]
fn a_range_includes_both_ends() {
    let day = d(2024, 6, 3);
    assert_eq!(working_days(day, day, WEEKDAYS, &[]), [day]);
}

#[test]
fn a_reversed_range_is_empty() {
    assert!(working_days(d(2024, 6, 5), d(2024, 6, 3), WEEKDAYS, &[]).is_empty());
}

#[test]
fn a_range_crosses_the_leap_day() {
    let days = working_days(d(2024, 2, 28), d(2024, 3, 1), WEEKDAYS, &[]);
    assert_eq!(days, [d(2024, 2, 28), d(2024, 2, 29), d(2024, 3, 1)]);
}

#[test]
fn a_range_spans_years() {
    assert_eq!(
        working_days(d(2023, 1, 1), d(2024, 12, 31), WEEKDAYS, &[]).len(),
        522
    );
}

#[test]
fn only_the_days_of_the_week_count() {
    let week = [false, true, false, false, false, true, true];
    let days = working_days(d(2024, 12, 2), d(2024, 12, 10), week, &[]);
    assert_eq!(days, december(2024, &[3, 7, 8, 10]));
}

#[test]
fn a_weekday_holiday_earns_no_substitute() {
    let week = [true, true, false, true, true, false, false];
    let days = working_days(
        d(2024, 12, 23),
        d(2024, 12, 30),
        week,
        &december(2024, &[25, 27]),
    );
    assert_eq!(days, december(2024, &[23, 24, 26, 30]));
}

#[test]
fn two_weekend_holidays_earn_two_substitutes() {
    let days = working_days(
        d(2021, 12, 24),
        d(2021, 12, 29),
        WEEKDAYS,
        &december(2021, &[26, 25]),
    );
    assert_eq!(days, december(2021, &[24, 29]));
}

#[test]
fn a_substitute_passes_over_a_later_holiday() {
    for holidays in [[25, 26], [26, 25]] {
        let days = working_days(
            d(2022, 12, 23),
            d(2022, 12, 28),
            WEEKDAYS,
            &december(2022, &holidays),
        );
        assert_eq!(days, december(2022, &[23, 28]));
    }
}

#[test]
fn a_substitute_passes_over_a_whole_week_of_holidays() {
    let holidays = december(2024, &[1, 2, 3, 4, 5, 6]);
    let days = working_days(d(2024, 12, 6), d(2024, 12, 10), EVERY_DAY, &holidays);
    assert_eq!(days, december(2024, &[7, 8, 10]));
}

#[test]
fn a_repeated_holiday_counts_once() {
    let days = working_days(
        d(2021, 12, 24),
        d(2021, 12, 28),
        WEEKDAYS,
        &december(2021, &[25, 1, 25]),
    );
    assert_eq!(days, december(2021, &[24, 28]));
}

#[test]
fn a_holiday_before_the_range_can_free_a_day_in_it() {
    let days = working_days(d(2023, 1, 2), d(2023, 1, 3), WEEKDAYS, &[d(2022, 12, 31)]);
    assert_eq!(days, [d(2023, 1, 3)]);
}

#[test]
fn a_weekend_worker_gets_the_holiday_and_its_substitute() {
    let days = working_days(
        d(2021, 12, 25),
        d(2021, 12, 28),
        EVERY_DAY,
        &[d(2021, 12, 25)],
    );
    assert_eq!(days, december(2021, &[26, 28]));
}

#[test]
fn a_substitute_does_not_move_to_suit_the_week() {
    let week = [false, true, true, true, true, false, false];
    let days = working_days(d(2021, 12, 25), d(2021, 12, 28), week, &[d(2021, 12, 25)]);
    assert_eq!(days, [d(2021, 12, 28)]);
}

#[test]
fn only_real_dates_exist() {
    let unreal = [
        (0, 1, 1),
        (10_000, 1, 1),
        (2024, 0, 1),
        (2024, 13, 1),
        (2024, 1, 0),
        (2024, 4, 31),
        (2023, 2, 29),
    ];
    for (year, month, day) in unreal {
        assert_eq!(Date::new(year, month, day), None);
    }
}

#[test]
fn a_range_may_reach_either_end_of_the_calendar() {
    let days = working_days(d(1, 1, 1), d(1, 1, 2), WEEKDAYS, &[]);
    assert_eq!(days, [d(1, 1, 1), d(1, 1, 2)]);
    let days = working_days(d(9999, 12, 30), d(9999, 12, 31), WEEKDAYS, &[]);
    assert_eq!(days, december(9999, &[30, 31]));
}

#[test]
fn random_holidays_follow_all_the_rules_together() {
    let mut state = 17u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    // It starts on a Monday, so a day's place in it gives its weekday.
    let calendar: Vec<Date> = (18..=31)
        .map(|day| d(2023, 12, day))
        .chain((1..=31).map(|day| d(2024, 1, day)))
        .collect();
    for _ in 0..1000 {
        let places: Vec<usize> = (0..below(14)).map(|_| below(28)).collect();
        let mut free: Vec<bool> = (0..70).map(|n| places.contains(&n)).collect();
        let mut owed = 0;
        for n in 0..free.len() {
            if n % 7 >= 5 {
                owed += usize::from(free[n]);
            } else if owed > 0 && !free[n] {
                free[n] = true;
                owed -= 1;
            }
        }
        let week: Week = std::array::from_fn(|_| below(4) > 0);
        let (first, last) = (below(25), below(calendar.len()));
        let expected: Vec<Date> = (first..=last)
            .filter(|&n| week[n % 7] && !free[n])
            .map(|n| calendar[n])
            .collect();
        let holidays: Vec<Date> = places.iter().map(|&n| calendar[n]).collect();
        let found = working_days(calendar[first], calendar[last], week, &holidays);
        assert_eq!(found, expected, "{week:?} {holidays:?}");
    }
}
