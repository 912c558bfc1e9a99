use std::collections::HashMap;

use crate::calendar::{Date, Week};

/// The most half days that carry into the next year.
const MAX_CARRIED: i64 = 10;
/// Carried leave expires at the end of this month.
const LAST_CARRY_MONTH: u32 = 3;

#[derive(Clone, Copy, Debug)]
pub struct Contract {
    pub start: Date,
    /// The last day of employment, if there is one. Never before `start`.
    pub end: Option<Date>,
    /// Half days for a whole year of five-day weeks.
    pub annual: i64,
    pub week: Week,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Balance {
    pub entitled: i64,
    pub carried: i64,
    pub taken: i64,
    pub expired: i64,
    pub remaining: i64,
}

/// Half days taken in one year.
#[derive(Clone, Copy, Default)]
struct Taken {
    total: i64,
    before_expiry: i64,
}

pub fn entitlement(contract: &Contract, year: i32) -> i64 {
    let (Some(year_start), Some(year_end)) = (Date::new(year, 1, 1), Date::new(year, 12, 31)) else {
        return 0;
    };
    let first = contract.start.max(year_start);
    let last = contract.end.map_or(year_end, |end| end.min(year_end));
    if first > last {
        return 0;
    }

    let employed = last.number() - first.number() + 1;
    let year_length = year_end.number() - year_start.number() + 1;
    let per_week = contract.week.iter().filter(|&&worked| worked).count() as i64;

    let numerator = i128::from(contract.annual) * i128::from(per_week * employed);
    let denominator = i128::from(5 * year_length);
    (2 * numerator + denominator).div_euclid(2 * denominator) as i64
}

/// `leave` holds the days of leave of all years: distinct, within the contract, in any order.
pub fn balance(contract: &Contract, year: i32, leave: &[Date]) -> Balance {
    let mut by_year: HashMap<i32, Taken> = HashMap::new();
    for day in leave {
        let taken = by_year.entry(day.year).or_default();
        taken.total += 2;
        if day.month <= LAST_CARRY_MONTH {
            taken.before_expiry += 2;
        }
    }

    let mut latest = Balance::default();
    for current in contract.start.year..=year {
        let taken = by_year.get(&current).copied().unwrap_or_default();
        let entitled = entitlement(contract, current);
        let carried = latest.remaining.min(MAX_CARRIED);
        let expired = (carried - taken.before_expiry).max(0);
        latest = Balance {
            entitled,
            carried,
            taken: taken.total,
            expired,
            remaining: entitled + carried - expired - taken.total,
        };
    }
    latest
}
