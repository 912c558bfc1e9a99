use std::collections::BTreeSet;
use std::iter::successors;

const SATURDAY: usize = 5;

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
        let years = i64::from(self.year - 1);
        let months: u32 = (1..self.month)
            .map(|month| days_in_month(self.year, month))
            .sum();
        years * 365 + years / 4 - years / 100 + years / 400 + i64::from(months + self.day - 1)
    }

    /// 0 for Monday to 6 for Sunday.
    pub fn weekday(self) -> usize {
        (self.number() % 7) as usize
    }

    fn next(self) -> Option<Date> {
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

pub fn working_days(first: Date, last: Date, week: Week, holidays: &[Date]) -> Vec<Date> {
    let free = days_off(holidays);
    successors(Some(first), |day| day.next())
        .take_while(|&day| day <= last)
        .filter(|day| week[day.weekday()] && !free.contains(day))
        .collect()
}

/// The holidays and their substitutes.
fn days_off(holidays: &[Date]) -> BTreeSet<Date> {
    let distinct: BTreeSet<Date> = holidays.iter().copied().collect();
    let mut free = distinct.clone();
    for holiday in distinct.iter().filter(|day| day.weekday() >= SATURDAY) {
        let substitute = successors(holiday.next(), |day| day.next())
            .find(|day| day.weekday() < SATURDAY && !free.contains(day));
        free.extend(substitute);
    }
    free
}
