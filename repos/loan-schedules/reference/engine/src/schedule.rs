//! Due dates and repayment arithmetic, in whole cents.

use std::fmt;

/// Basis points in a whole, times months in a year.
const RATE_DIVISOR: i64 = 120_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date {
    year: i64,
    month: i64,
    day: i64,
}

fn days_in_month(year: i64, month: i64) -> i64 {
    match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

impl Date {
    pub fn new(year: i64, month: i64, day: i64) -> Option<Date> {
        let real = (1..=12).contains(&month) && (1..=days_in_month(year, month)).contains(&day);
        real.then_some(Date { year, month, day })
    }

    /// Days since 0001-01-01, which was a Monday.
    fn serial(self) -> i64 {
        let years = self.year - 1;
        let earlier_months: i64 = (1..self.month).map(|m| days_in_month(self.year, m)).sum();
        years * 365 + years / 4 - years / 100 + years / 400 + earlier_months + self.day - 1
    }

    fn months_later(self, count: i64) -> Date {
        let index = self.year * 12 + self.month - 1 + count;
        let (year, month) = (index / 12, index % 12 + 1);
        let last = days_in_month(year, month);
        let month_end = self.day == days_in_month(self.year, self.month);
        let day = if month_end { last } else { self.day.min(last) };
        Date { year, month, day }
    }

    fn off_the_weekend(self) -> Date {
        let weekday = self.serial() % 7;
        if weekday < 5 {
            return self;
        }
        let monday = self.day + 7 - weekday;
        let fits = monday <= days_in_month(self.year, self.month);
        let day = if fits { monday } else { monday - 3 };
        Date { day, ..self }
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

pub enum Plan {
    Level,
    Linear,
}

pub struct Terms {
    pub plan: Plan,
    pub principal: i64,
    pub rate: i64,
    pub months: i64,
    pub start: Date,
}

pub struct Row {
    pub number: i64,
    pub due: Date,
    pub interest: i64,
    pub principal: i64,
    pub balance: i64,
}

impl Row {
    pub fn payment(&self) -> i64 {
        self.interest + self.principal
    }
}

impl Terms {
    pub fn schedule(&self) -> Vec<Row> {
        let level_payment = match self.plan {
            Plan::Level => Some(self.level_payment()),
            Plan::Linear => None,
        };
        let mut rows = Vec::new();
        let mut balance = self.principal;
        while balance > 0 {
            let number = rows.len() as i64 + 1;
            let interest = self.interest(balance);
            let principal = match level_payment {
                _ if number == self.months => balance,
                Some(payment) => balance.min(payment - interest),
                None => self.principal / self.months,
            };
            balance -= principal;
            rows.push(Row {
                number,
                due: self.start.months_later(number).off_the_weekend(),
                interest,
                principal,
                balance,
            });
        }
        rows
    }

    /// The balance on a day, and the interest accrued since the last due date.
    pub fn payoff(&self, on: Date) -> (i64, i64) {
        let (mut balance, mut since) = (self.principal, self.start);
        for row in self.schedule() {
            if row.due > on {
                let elapsed = on.serial() - since.serial();
                let period = row.due.serial() - since.serial();
                return (balance, row.interest * elapsed / period);
            }
            (balance, since) = (row.balance, row.due);
        }
        (0, 0)
    }

    fn interest(&self, balance: i64) -> i64 {
        let product = balance * self.rate;
        let (cents, rest) = (product / RATE_DIVISOR, product % RATE_DIVISOR);
        let up = 2 * rest > RATE_DIVISOR || (2 * rest == RATE_DIVISOR && cents % 2 == 1);
        cents + i64::from(up)
    }

    /// The search starts above the first month's interest, so no trial balance can grow.
    fn level_payment(&self) -> i64 {
        let first_interest = self.interest(self.principal);
        let (mut low, mut high) = (first_interest + 1, first_interest + self.principal);
        while low < high {
            let middle = (low + high) / 2;
            if self.is_repaid_by(middle) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        low
    }

    fn is_repaid_by(&self, payment: i64) -> bool {
        let mut balance = self.principal;
        (0..self.months).any(|_| {
            balance += self.interest(balance) - payment;
            balance <= 0
        })
    }
}
