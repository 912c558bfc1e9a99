use std::collections::BTreeSet;

/// Which days are worked, Monday first.
pub type Week = [bool; 7];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date {
    pub year: i32,
    pub month: u32,
    pub day: u32,
}

impl Date {
    pub fn new(year: i32, month: u32, day: u32) -> Option<Date> {
        let real = (1..=9999).contains(&year)
            && (1..=12).contains(&month)
            && (1..=days_in_month(year, month)).contains(&day);
        real.then_some(Date { year, month, day })
    }

    /// Days since 0001-01-01, which is day 0 and a Monday.
    pub fn number(self) -> i64 {
        let years = i64::from(self.year) - 1;
        let before_year = years * 365 + years / 4 - years / 100 + years / 400;
        let before_month: u32 = (1..self.month).map(|m| days_in_month(self.year, m)).sum();
        before_year + i64::from(before_month) + i64::from(self.day) - 1
    }

    /// 0 for Monday to 6 for Sunday.
    pub fn weekday(self) -> usize {
        (self.number() % 7) as usize
    }

    /// The day after, or `None` at the end of the calendar.
    fn following(self) -> Option<Date> {
        Date::new(self.year, self.month, self.day + 1)
            .or_else(|| Date::new(self.year, self.month + 1, 1))
            .or_else(|| Date::new(self.year + 1, 1, 1))
    }
}

pub fn days_in_month(year: i32, month: u32) -> u32 {
    match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

fn is_weekend(number: i64) -> bool {
    number % 7 >= 5
}

/// The day numbers of the holidays and their substitutes.
fn days_off(holidays: &[Date]) -> BTreeSet<i64> {
    let mut off: BTreeSet<i64> = holidays.iter().map(|day| day.number()).collect();
    let on_weekends: Vec<i64> = off.iter().copied().filter(|&n| is_weekend(n)).collect();
    let mut substitute: i64 = 0;
    for holiday in on_weekends {
        // Substitutes come in date order, so the search never needs to go back.
        substitute = substitute.max(holiday);
        while is_weekend(substitute) || off.contains(&substitute) {
            substitute += 1;
        }
        off.insert(substitute);
    }
    off
}

pub fn working_days(first: Date, last: Date, week: Week, holidays: &[Date]) -> Vec<Date> {
    let off = days_off(holidays);
    std::iter::successors(Some(first), |day| day.following())
        .zip(first.number()..=last.number())
        .filter(|&(_, number)| week[(number % 7) as usize] && !off.contains(&number))
        .map(|(day, _)| day)
        .collect()
}
