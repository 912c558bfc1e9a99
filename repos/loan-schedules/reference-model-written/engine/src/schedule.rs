use std::fmt;

pub type Cents = i128;

/// Basis points in a whole, times months in a year.
const RATE_DIVISOR: i128 = 120_000;

const SATURDAY: i64 = 5;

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
    fn ordinal(self) -> i64 {
        let years = self.year - 1;
        let earlier_months: i64 = (1..self.month)
            .map(|month| days_in_month(self.year, month))
            .sum();
        years * 365 + years / 4 - years / 100 + years / 400 + earlier_months + self.day - 1
    }

    fn months_later(self, count: i64) -> Date {
        let index = self.year * 12 + self.month - 1 + count;
        let (year, month) = (index / 12, index % 12 + 1);
        let last = days_in_month(year, month);
        let day = if self.day == days_in_month(self.year, self.month) {
            last
        } else {
            self.day.min(last)
        };
        Date { year, month, day }
    }

    fn off_weekend(self) -> Date {
        let weekday = self.ordinal() % 7;
        if weekday < SATURDAY {
            return self;
        }
        let monday = self.day + 7 - weekday;
        let day = if monday <= days_in_month(self.year, self.month) {
            monday
        } else {
            monday - 3
        };
        Date { day, ..self }
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

#[derive(Clone, Copy)]
pub enum Plan {
    Level,
    Linear,
}

pub struct Terms {
    pub plan: Plan,
    pub principal: Cents,
    pub rate: i128,
    pub months: i64,
    pub start: Date,
}

pub struct Row {
    pub number: i64,
    pub due: Date,
    pub interest: Cents,
    pub principal: Cents,
    pub balance: Cents,
}

impl Row {
    pub fn payment(&self) -> Cents {
        self.interest + self.principal
    }
}

impl Terms {
    pub fn rows(&self) -> Vec<Row> {
        let level_payment = match self.plan {
            Plan::Level => Some(self.level_payment()),
            Plan::Linear => None,
        };
        let mut rows = Vec::new();
        let mut balance = self.principal;
        for number in 1..=self.months {
            let interest = self.interest(balance);
            let principal = match level_payment {
                _ if number == self.months => balance,
                Some(payment) => (payment - interest).min(balance),
                None => self.principal / Cents::from(self.months),
            };
            balance -= principal;
            rows.push(Row {
                number,
                due: self.start.months_later(number).off_weekend(),
                interest,
                principal,
                balance,
            });
            if balance == 0 {
                break;
            }
        }
        rows
    }

    /// The balance and the accrued interest on a day that is not before the start.
    pub fn payoff(&self, on: Date) -> (Cents, Cents) {
        let mut balance = self.principal;
        let mut from = self.start;
        for row in self.rows() {
            if row.due > on {
                let elapsed = i128::from(on.ordinal() - from.ordinal());
                let period = i128::from(row.due.ordinal() - from.ordinal());
                return (balance, row.interest * elapsed / period);
            }
            balance = row.balance;
            from = row.due;
        }
        (0, 0)
    }

    /// One month's interest, with halves going to the even cent.
    fn interest(&self, balance: Cents) -> Cents {
        let product = balance * self.rate;
        let whole = product / RATE_DIVISOR;
        let twice_rest = product % RATE_DIVISOR * 2;
        if twice_rest > RATE_DIVISOR || (twice_rest == RATE_DIVISOR && whole % 2 == 1) {
            whole + 1
        } else {
            whole
        }
    }

    /// Paying more never leaves a larger balance, so bisection finds the smallest payment that is enough.
    fn level_payment(&self) -> Cents {
        // The first interest alone repays nothing. Starting above it keeps every trial balance from growing.
        let first_interest = self.interest(self.principal);
        let mut low = first_interest + 1;
        let mut high = first_interest + self.principal;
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

    fn is_repaid_by(&self, payment: Cents) -> bool {
        let mut balance = self.principal;
        for _ in 0..self.months {
            balance += self.interest(balance) - payment;
            if balance <= 0 {
                return true;
            }
        }
        false
    }
}
