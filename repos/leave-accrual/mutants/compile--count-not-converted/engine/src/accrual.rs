use crate::calendar::{Date, Week};

const CARRY_LIMIT: i64 = 10;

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

pub fn entitlement(contract: &Contract, year: i32) -> i64 {
    let opens = Date {
        year,
        month: 1,
        day: 1,
    };
    let closes = Date {
        year,
        month: 12,
        day: 31,
    };
    let first = contract.start.max(opens);
    let last = contract.end.map_or(closes, |end| end.min(closes));
    let employed = (last.number() - first.number() + 1).max(0);
    let length = closes.number() - opens.number() + 1;
    let worked = contract.week.iter().filter(|&&works| works).count();
    let (numerator, denominator) = (contract.annual * worked * employed, 5 * length);
    (2 * numerator + denominator) / (2 * denominator)
}

/// `leave` holds the days of leave of all years: distinct, within the contract, in any order.
pub fn balance(contract: &Contract, year: i32, leave: &[Date]) -> Balance {
    (contract.start.year..=year).fold(Balance::default(), |previous, year| {
        let days = leave.iter().filter(|day| day.year == year);
        let taken = 2 * days.clone().count() as i64;
        let early = 2 * days.filter(|day| day.month <= 3).count() as i64;
        let entitled = entitlement(contract, year);
        let carried = previous.remaining.min(CARRY_LIMIT);
        let expired = (carried - early).max(0);
        Balance {
            entitled,
            carried,
            taken,
            expired,
            remaining: entitled + carried - expired - taken,
        }
    })
}
