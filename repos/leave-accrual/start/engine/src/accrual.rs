use crate::calendar::{Date, Week};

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
    todo!("GAP")
}

/// `leave` holds the days of leave of all years: distinct, within the contract, in any order.
pub fn balance(contract: &Contract, year: i32, leave: &[Date]) -> Balance {
    todo!("GAP")
}
