const MONTH_DAYS: [i64; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/// An instant, read from a time as a gateway writes it: `2025-10-26T02:50:00+02:00`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    /// Seconds since the start of 1 January 2000, UTC.
    seconds: i64,
}

impl Stamp {
    pub fn parse(text: &str) -> Option<Stamp> {
        let (date, rest) = text.split_once('T')?;
        let (clock, zone) = rest.split_once(['+', '-'])?;
        let [year, month, day] = numbers(date, '-')?;
        let [hour, minute, second] = numbers(clock, ':')?;
        let [zone_hours, zone_minutes] = numbers(zone, ':')?;
        if hour > 23 || minute > 59 || second > 59 || zone_hours > 14 || zone_minutes > 59 {
            return None;
        }
        let sign = if rest.contains('-') { -1 } else { 1 };
        let local = day_number(year, month, day)? * 86_400 + hour * 3600 + minute * 60 + second;
        let offset = sign * (zone_hours * 3600 + zone_minutes * 60);
        Some(Stamp { seconds: local - offset })
    }

    /// Negative if `other` has already passed.
    pub fn seconds_until(&self, other: &Stamp) -> i64 {
        other.seconds - self.seconds
    }
}

fn numbers<const N: usize>(text: &str, separator: char) -> Option<[i64; N]> {
    let parts = text.split(separator).map(|part| part.parse::<u16>().ok().map(i64::from));
    parts.collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// Days since 1 January 2000. Every fourth year of this century is a leap year.
fn day_number(year: i64, month: i64, day: i64) -> Option<i64> {
    if !(2000..2100).contains(&year) || !(1..=12).contains(&month) {
        return None;
    }
    let length = |m: i64| MONTH_DAYS[m as usize - 1] + i64::from(m == 2 && year % 4 == 0);
    if !(1..=length(month)).contains(&day) {
        return None;
    }
    let years = year - 2000;
    Some(years * 365 + (years + 3) / 4 + (1..month).map(length).sum::<i64>() + day - 1)
}
