//! The line protocol: one request a line in, its answer out.

mod schedule;

use std::io::{self, BufRead, Write};
use std::ops::RangeInclusive;

use schedule::{Date, Plan, Terms};

/// The error is the word that follows `ERR`.
type Checked<T> = Result<T, &'static str>;

fn number(text: &str, allowed: RangeInclusive<i64>) -> Option<i64> {
    if !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    text.parse().ok().filter(|value| allowed.contains(value))
}

fn date(text: &str) -> Option<Date> {
    match text.split('-').collect::<Vec<_>>()[..] {
        [year, month, day] if (year.len(), month.len(), day.len()) == (4, 2, 2) => Date::new(
            number(year, 2000..=2199)?,
            number(month, 1..=12)?,
            number(day, 1..=31)?,
        ),
        _ => None,
    }
}

fn terms(arguments: &[&str]) -> Checked<Terms> {
    let [plan, principal, rate, months, start] = *arguments else {
        return Err("arguments");
    };
    Ok(Terms {
        plan: match plan {
            "level" => Plan::Level,
            "linear" => Plan::Linear,
            _ => return Err("plan"),
        },
        principal: number(principal, 1_000..=100_000_000_000).ok_or("principal")?,
        rate: number(rate, 0..=10_000).ok_or("rate")?,
        months: number(months, 1..=480).ok_or("months")?,
        start: date(start).ok_or("start")?,
    })
}

fn answer_schedule(arguments: &[&str]) -> Checked<String> {
    let rows = terms(arguments)?.schedule();
    let mut text = String::new();
    for row in &rows {
        text += &format!(
            "ROW {} {} {} {} {} {}\n",
            row.number,
            row.due,
            row.payment(),
            row.interest,
            row.principal,
            row.balance
        );
    }
    let payments: i64 = rows.iter().map(|row| row.payment()).sum();
    let interest: i64 = rows.iter().map(|row| row.interest).sum();
    Ok(format!("{text}END {payments} {interest}"))
}

fn answer_payoff(arguments: &[&str]) -> Checked<String> {
    let (on, rest) = arguments.split_last().ok_or("arguments")?;
    let terms = terms(rest)?;
    let on = date(on).filter(|on| *on >= terms.start).ok_or("on")?;
    let (balance, accrued) = terms.payoff(on);
    Ok(format!("PAYOFF {balance} {accrued}"))
}

fn main() -> io::Result<()> {
    let mut output = io::stdout().lock();
    for line in io::stdin().lock().lines() {
        let line = line?;
        let words: Vec<&str> = line.split(' ').filter(|word| !word.is_empty()).collect();
        let answer = match words.split_first() {
            None => continue,
            Some((&"SCHEDULE", arguments)) => answer_schedule(arguments),
            Some((&"PAYOFF", arguments)) => answer_payoff(arguments),
            Some(_) => Err("command"),
        };
        match answer {
            Ok(text) => writeln!(output, "{text}")?,
            Err(fault) => writeln!(output, "ERR {fault}")?,
        }
        output.flush()?;
    }
    Ok(())
}
