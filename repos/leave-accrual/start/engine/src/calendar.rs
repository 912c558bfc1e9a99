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
        todo!("GAP")
    }

    /// 0 for Monday to 6 for Sunday.
    pub fn weekday(self) -> usize {
        (self.number() % 7) as usize
    }
}

pub fn days_in_month(year: i32, month: u32) -> u32 {
    todo!("GAP")
}

pub fn working_days(first: Date, last: Date, week: Week, holidays: &[Date]) -> Vec<Date> {
    todo!("GAP")
}
