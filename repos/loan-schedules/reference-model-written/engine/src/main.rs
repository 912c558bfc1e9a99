mod schedule;

use std::io::{self, BufRead, Write};

use schedule::{Cents, Date, Plan, Terms};

/// The word that follows `ERR`.
type Fault = &'static str;

fn main() -> io::Result<()> {
    let mut output = io::stdout().lock();
    // Lines are read as bytes, so that invalid UTF-8 is only a bad request.
    for bytes in io::stdin().lock().split(b'\n') {
        let bytes = bytes?;
        let text = String::from_utf8_lossy(&bytes);
        let line: &str = &text;
        let line = line.strip_suffix('\r').unwrap_or(line);
        let words: Vec<&str> = line.split(' ').filter(|word| !word.is_empty()).collect();
        if words.is_empty() {
            continue;
        }
        let reply = answer(words[0], &words[1..]).unwrap_or_else(|fault| format!("ERR {fault}\n"));
        output.write_all(reply.as_bytes())?;
        output.flush()?;
    }
    Ok(())
}

fn answer(command: &str, arguments: &[&str]) -> Result<String, Fault> {
    match (command, arguments.len()) {
        ("SCHEDULE", 5) => Ok(schedule_text(&parse_terms(arguments)?)),
        ("PAYOFF", 6) => {
            let terms = parse_terms(arguments)?;
            let on = parse_date(arguments[5])
                .filter(|on| *on >= terms.start)
                .ok_or("on")?;
            let (balance, accrued) = terms.payoff(on);
            Ok(format!("PAYOFF {balance} {accrued}\n"))
        }
        ("SCHEDULE" | "PAYOFF", _) => Err("arguments"),
        _ => Err("command"),
    }
}

fn schedule_text(terms: &Terms) -> String {
    let rows = terms.rows();
    let mut text = String::new();
    for row in &rows {
        text.push_str(&format!(
            "ROW {} {} {} {} {} {}\n",
            row.number,
            row.due,
            row.payment(),
            row.interest,
            row.principal,
            row.balance
        ));
    }
    let payments: Cents = rows.iter().map(|row| row.payment()).sum();
    let interest: Cents = rows.iter().map(|row| row.interest).sum();
    text.push_str(&format!("END {payments} {interest}\n"));
    text
}

fn parse_terms(arguments: &[&str]) -> Result<Terms, Fault> {
    let plan = match arguments[0] {
        "level" => Plan::Level,
        "linear" => Plan::Linear,
        _ => return Err("plan"),
    };
    let principal = parse_number(arguments[1], 1000, 100_000_000_000).ok_or("principal")?;
    let rate = parse_number(arguments[2], 0, 10_000).ok_or("rate")?;
    let months = parse_number(arguments[3], 1, 480).ok_or("months")?;
    let start = parse_date(arguments[4]).ok_or("start")?;
    Ok(Terms {
        plan,
        principal: Cents::from(principal),
        rate: i128::from(rate),
        months,
        start,
    })
}

fn parse_number(word: &str, min: i64, max: i64) -> Option<i64> {
    if !word.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    word.parse::<i64>()
        .ok()
        .filter(|number| (min..=max).contains(number))
}

fn parse_date(word: &str) -> Option<Date> {
    let parts: Vec<&str> = word.split('-').collect();
    if parts.len() != 3 || parts[0].len() != 4 || parts[1].len() != 2 || parts[2].len() != 2 {
        return None;
    }
    Date::new(
        parse_number(parts[0], 2000, 2199)?,
        parse_number(parts[1], 1, 12)?,
        parse_number(parts[2], 1, 31)?,
    )
}
