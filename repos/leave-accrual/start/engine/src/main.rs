use std::io;
use std::process::ExitCode;
use std::str::FromStr;

use leave::accrual::{balance, Contract};
use leave::calendar::{working_days, Date, Week};

const USAGE: &str =
    "usage: leave working-days FIRST LAST WEEK | leave balance START END ANNUAL WEEK YEAR";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match run(&args.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(json) => {
            println!("{json}");
            ExitCode::SUCCESS
        }
        Err(message) => {
            eprintln!("{message}");
            ExitCode::from(2)
        }
    }
}

fn run(args: &[&str]) -> Result<String, String> {
    match *args {
        ["working-days", first, last, pattern] => {
            let days: Vec<_> = working_days(date(first)?, date(last)?, week(pattern)?, &input()?)
                .iter()
                .map(|d| format!("\"{:04}-{:02}-{:02}\"", d.year, d.month, d.day))
                .collect();
            Ok(format!("[{}]", days.join(",")))
        }
        ["balance", start, end, annual, pattern, year] => {
            let contract = Contract {
                start: date(start)?,
                end: if end == "-" { None } else { Some(date(end)?) },
                annual: number(annual)?,
                week: week(pattern)?,
            };
            let b = balance(&contract, number(year)?, &input()?);
            Ok(format!(
                r#"{{"entitled":{},"carried":{},"taken":{},"expired":{},"remaining":{}}}"#,
                b.entitled, b.carried, b.taken, b.expired, b.remaining
            ))
        }
        _ => Err(USAGE.into()),
    }
}

fn input() -> Result<Vec<Date>, String> {
    let text = io::read_to_string(io::stdin()).map_err(|error| error.to_string())?;
    text.split_whitespace().map(date).collect()
}

fn number<T: FromStr>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("not a number: {text}"))
}

fn date(text: &str) -> Result<Date, String> {
    match text.split('-').collect::<Vec<_>>()[..] {
        [year, month, day] => Date::new(number(year)?, number(month)?, number(day)?),
        _ => None,
    }
    .ok_or_else(|| format!("not a date: {text}"))
}

fn week(text: &str) -> Result<Week, String> {
    if text.len() != 7 || text.bytes().any(|flag| flag != b'0' && flag != b'1') {
        return Err(format!("not a week: {text}"));
    }
    Ok(std::array::from_fn(|day| text.as_bytes()[day] == b'1'))
}
