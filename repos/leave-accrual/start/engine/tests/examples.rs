use leave::accrual::{balance, entitlement, Contract};
use leave::calendar::{working_days, Date, Week};

const WEEK: Week = [true, true, true, true, true, false, false];

fn d(year: i32, month: u32, day: u32) -> Date {
    Date::new(year, month, day).unwrap()
}

fn hired(start: Date) -> Contract {
    Contract {
        start,
        end: None,
        annual: 50,
        week: WEEK,
    }
}

#[test]
fn a_sunday_holiday_frees_the_monday() {
    let days = working_days(d(2024, 3, 1), d(2024, 3, 5), WEEK, &[d(2024, 3, 3)]);
    assert_eq!(days, [d(2024, 3, 1), d(2024, 3, 5)]);
}

#[test]
fn a_joiner_earns_part_of_the_year() {
    assert_eq!(entitlement(&hired(d(2023, 10, 1)), 2023), 13);
}

#[test]
fn carried_leave_expires_unless_used_early() {
    let b = balance(&hired(d(2023, 1, 1)), 2024, &[d(2024, 2, 5), d(2024, 6, 3)]);
    assert_eq!((b.carried, b.taken, b.expired, b.remaining), (10, 4, 8, 48));
}
