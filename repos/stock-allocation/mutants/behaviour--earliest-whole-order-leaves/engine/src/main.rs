//! Decides which lots fill which orders: first expired, first out.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::io::{self, Read};
use std::process::ExitCode;

const MAX_QUANTITY: u64 = 1_000_000_000_000;

struct Lot<'a> {
    name: &'a str,
    sku: &'a str,
    left: u64,
    expires: u64,
}

struct Order<'a> {
    name: &'a str,
    sku: &'a str,
    quantity: u64,
    priority: u64,
    min_days: u64,
    whole: bool,
}

struct Pick<'a> {
    lot: &'a str,
    units: u64,
}

struct Fault {
    line: usize,
    code: &'static str,
}

fn name(text: &str) -> Option<&str> {
    let allowed = |b: u8| b.is_ascii_alphanumeric() || b == b'_' || b == b'-';
    ((1..=32).contains(&text.len()) && text.bytes().all(allowed)).then_some(text)
}

fn integer(text: &str, min: u64, max: u64) -> Option<u64> {
    if !text.bytes().all(|b| b.is_ascii_digit()) {
        return None;
    }
    text.parse().ok().filter(|n| (min..=max).contains(n))
}

fn days_in_month(year: u64, month: u64) -> u64 {
    match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// A date as a count of days, so that dates can be compared and added to.
fn date(text: &str) -> Option<u64> {
    let [year, month, day] = text.split('-').collect::<Vec<_>>()[..] else {
        return None;
    };
    if (year.len(), month.len(), day.len()) != (4, 2, 2) {
        return None;
    }
    let year = integer(year, 2000, 2999)?;
    let month = integer(month, 1, 12)?;
    let day = integer(day, 1, days_in_month(year, month))?;
    let past = year - 1;
    let leap_days = past / 4 - past / 100 + past / 400;
    let earlier_months: u64 = (1..month).map(|m| days_in_month(year, m)).sum();
    Some(past * 365 + leap_days + earlier_months + day)
}

fn parse_lot<'a>(fields: &[&'a str]) -> Option<Lot<'a>> {
    Some(Lot {
        name: name(fields[0])?,
        sku: name(fields[1])?,
        left: integer(fields[2], 1, MAX_QUANTITY)?,
        expires: date(fields[3])?,
    })
}

fn parse_order<'a>(fields: &[&'a str]) -> Option<Order<'a>> {
    Some(Order {
        name: name(fields[0])?,
        sku: name(fields[1])?,
        quantity: integer(fields[2], 1, MAX_QUANTITY)?,
        priority: integer(fields[3], 1, 9)?,
        min_days: integer(fields[4], 0, 3650)?,
        whole: match fields[5] {
            "whole" => true,
            "partial" => false,
            _ => return None,
        },
    })
}

fn parse(input: &str) -> Result<(Vec<Lot<'_>>, Vec<Order<'_>>), Fault> {
    let (mut lots, mut orders) = (Vec::new(), Vec::new());
    let mut seen = HashSet::new();
    for (line, text) in (1..).zip(input.lines()) {
        let fault = |code| Fault { line, code };
        let fields: Vec<&str> = text.split(' ').filter(|f| !f.is_empty()).collect();
        match fields.split_first() {
            None => continue,
            Some((&"LOT", rest)) if rest.len() == 4 => {
                lots.push(parse_lot(rest).ok_or(fault("value"))?)
            }
            Some((&"ORDER", rest)) if rest.len() == 6 => {
                orders.push(parse_order(rest).ok_or(fault("value"))?)
            }
            Some(_) => return Err(fault("syntax")),
        }
        if !seen.insert((fields[0], fields[1])) {
            return Err(fault("duplicate"));
        }
    }
    Ok((lots, orders))
}

/// Largest-remainder shares of `available`, one for each of `quantities`.
fn apportion(quantities: &[u64], available: u128) -> Vec<u64> {
    let demand: u128 = quantities.iter().map(|&q| u128::from(q)).sum();
    if demand <= available {
        return quantities.to_vec();
    }
    let weight = |i: usize| u128::from(quantities[i]) * available;
    let mut ranking: Vec<usize> = (0..quantities.len()).collect();
    let mut shares: Vec<u64> = ranking
        .iter()
        .map(|&i| (weight(i) / demand) as u64)
        .collect();
    let spare = available - shares.iter().map(|&s| u128::from(s)).sum::<u128>();
    ranking.sort_by_key(|&i| (Reverse(weight(i) % demand), Reverse(quantities[i]), i));
    for &i in &ranking[..spare as usize] {
        shares[i] += 1;
    }
    shares
}

/// The orders that stay in a group, each with its share.
fn settle(orders: &[Order], mut group: Vec<usize>, available: u128) -> Vec<(usize, u64)> {
    loop {
        let quantities: Vec<u64> = group.iter().map(|&i| orders[i].quantity).collect();
        let shares = apportion(&quantities, available);
        let is_short = |&at: &usize| orders[group[at]].whole && shares[at] < quantities[at];
        match (0..group.len()).find(is_short) {
            Some(at) => group.remove(at),
            None => return group.into_iter().zip(shares).collect(),
        };
    }
}

/// Draws the lots down and returns each order's picks.
fn allocate<'a>(ship: u64, lots: &mut [Lot<'a>], orders: &[Order]) -> Vec<Vec<Pick<'a>>> {
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (i, order) in orders.iter().enumerate() {
        let key = (order.priority, Reverse(order.min_days), order.sku);
        groups.entry(key).or_default().push(i);
    }
    let mut picks: Vec<Vec<Pick>> = orders.iter().map(|_| Vec::new()).collect();
    for ((_, Reverse(min_days), sku), group) in groups {
        let mut usable: Vec<&mut Lot> = lots
            .iter_mut()
            .filter(|lot| lot.sku == sku && lot.expires >= ship + min_days)
            .collect();
        usable.sort_by_key(|lot| (lot.expires, lot.name));
        let available = usable.iter().map(|lot| u128::from(lot.left)).sum();
        for (i, mut wanted) in settle(orders, group, available) {
            for lot in &mut usable {
                let units = wanted.min(lot.left);
                if units > 0 {
                    lot.left -= units;
                    wanted -= units;
                    picks[i].push(Pick {
                        lot: lot.name,
                        units,
                    });
                }
            }
        }
    }
    picks
}

fn run() -> Result<String, Fault> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let ship = match &arguments[..] {
        [only] => only.to_str().and_then(date),
        _ => None,
    };
    let ship = ship.ok_or(Fault {
        line: 0,
        code: "usage",
    })?;

    let mut bytes = Vec::new();
    io::stdin()
        .read_to_end(&mut bytes)
        .expect("standard input is readable");
    let input = String::from_utf8_lossy(&bytes);
    let (mut lots, orders) = parse(&input)?;

    let mut report = String::new();
    for (order, picks) in orders.iter().zip(allocate(ship, &mut lots, &orders)) {
        for pick in &picks {
            report += &format!("PICK {} {} {}\n", order.name, pick.lot, pick.units);
        }
        let allocated: u64 = picks.iter().map(|pick| pick.units).sum();
        report += &format!(
            "DONE {} {allocated} {}\n",
            order.name,
            order.quantity - allocated
        );
    }
    for lot in lots.iter().filter(|lot| lot.left > 0) {
        report += &format!("LEFT {} {}\n", lot.name, lot.left);
    }
    Ok(report)
}

fn main() -> ExitCode {
    match run() {
        Ok(report) => {
            print!("{report}");
            ExitCode::SUCCESS
        }
        Err(Fault { line, code }) => {
            println!("ERROR {line} {code}");
            ExitCode::FAILURE
        }
    }
}
