use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io::{self, BufWriter, Read, Write};
use std::process::ExitCode;

const MAX_QUANTITY: u64 = 1_000_000_000_000;

struct Lot<'a> {
    name: &'a str,
    sku: &'a str,
    left: u128,
    expiry: u64,
}

struct Order<'a> {
    name: &'a str,
    sku: &'a str,
    quantity: u128,
    priority: u64,
    min_days: u64,
    whole: bool,
}

/// Units drawn from the lot with this index.
struct Pick {
    lot: usize,
    units: u128,
}

fn parse_name(text: &str) -> Option<&str> {
    let allowed = |b: u8| b.is_ascii_alphanumeric() || b == b'_' || b == b'-';
    ((1..=32).contains(&text.len()) && text.bytes().all(allowed)).then_some(text)
}

fn parse_integer(text: &str, min: u64, max: u64) -> Option<u64> {
    if !text.bytes().all(|b| b.is_ascii_digit()) {
        return None;
    }
    text.parse::<u64>().ok().filter(|n| (min..=max).contains(n))
}

/// A date as a count of days from a fixed origin.
fn parse_date(text: &str) -> Option<u64> {
    let bytes = text.as_bytes();
    if !text.is_ascii() || bytes.len() != 10 || bytes[4] != b'-' || bytes[7] != b'-' {
        return None;
    }
    let year = parse_integer(&text[..4], 2000, 2999)?;
    let month = parse_integer(&text[5..7], 1, 12)? as usize;
    let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let february = if leap { 29 } else { 28 };
    let lengths: [u64; 12] = [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let day = parse_integer(&text[8..], 1, lengths[month - 1])?;
    let past = year - 1;
    let before_year = past * 365 + past / 4 - past / 100 + past / 400;
    let before_month: u64 = lengths[..month - 1].iter().sum();
    Some(before_year + before_month + day)
}

fn parse_lot<'a>(fields: &[&'a str]) -> Option<Lot<'a>> {
    Some(Lot {
        name: parse_name(fields[1])?,
        sku: parse_name(fields[2])?,
        left: u128::from(parse_integer(fields[3], 1, MAX_QUANTITY)?),
        expiry: parse_date(fields[4])?,
    })
}

fn parse_order<'a>(fields: &[&'a str]) -> Option<Order<'a>> {
    Some(Order {
        name: parse_name(fields[1])?,
        sku: parse_name(fields[2])?,
        quantity: u128::from(parse_integer(fields[3], 1, MAX_QUANTITY)?),
        priority: parse_integer(fields[4], 1, 9)?,
        min_days: parse_integer(fields[5], 0, 3650)?,
        whole: match fields[6] {
            "whole" => true,
            "partial" => false,
            _ => return None,
        },
    })
}

/// The records, or the number and error code of the first bad line.
fn parse_input(input: &str) -> Result<(Vec<Lot<'_>>, Vec<Order<'_>>), (usize, &'static str)> {
    let mut lots = Vec::new();
    let mut orders = Vec::new();
    let mut lot_names = HashSet::new();
    let mut order_names = HashSet::new();
    for (index, line) in input.split('\n').enumerate() {
        let number = index + 1;
        let fields: Vec<&str> = line.split(' ').filter(|field| !field.is_empty()).collect();
        if fields.is_empty() {
            continue;
        }
        match (fields[0], fields.len()) {
            ("LOT", 5) => {
                let lot = parse_lot(&fields).ok_or((number, "value"))?;
                if !lot_names.insert(lot.name) {
                    return Err((number, "duplicate"));
                }
                lots.push(lot);
            }
            ("ORDER", 7) => {
                let order = parse_order(&fields).ok_or((number, "value"))?;
                if !order_names.insert(order.name) {
                    return Err((number, "duplicate"));
                }
                orders.push(order);
            }
            _ => return Err((number, "syntax")),
        }
    }
    Ok((lots, orders))
}

/// Rule 3: the share of each member. Members are order indexes, in input order.
fn apportion(orders: &[Order], members: &[usize], available: u128, demand: u128) -> Vec<u128> {
    if demand <= available {
        return members.iter().map(|&i| orders[i].quantity).collect();
    }
    let mut shares: Vec<u128> = Vec::with_capacity(members.len());
    let mut ranking = Vec::with_capacity(members.len());
    for (position, &i) in members.iter().enumerate() {
        let quantity = orders[i].quantity;
        let product = quantity * available;
        shares.push(product / demand);
        ranking.push((Reverse(product % demand), Reverse(quantity), position));
    }
    // Fewer units are left over than there are members.
    let spare = (available - shares.iter().sum::<u128>()) as usize;
    if spare > 0 {
        ranking.select_nth_unstable(spare - 1);
        for &(_, _, position) in &ranking[..spare] {
            shares[position] += 1;
        }
    }
    shares
}

/// Rule 4: the orders that stay in the group, each with its share.
fn settle(orders: &[Order], mut members: Vec<usize>, available: u128) -> Vec<(usize, u128)> {
    let mut demand: u128 = members.iter().map(|&i| orders[i].quantity).sum();
    loop {
        // If even a spare unit cannot fill the latest whole order, it is the
        // one to leave, and the other shares need not be worked out.
        let hopeless = members
            .iter()
            .rposition(|&i| orders[i].whole)
            .filter(|&position| {
                let quantity = orders[members[position]].quantity;
                quantity * available / demand + 1 < quantity
            });
        let leaving = match hopeless {
            Some(position) => position,
            None => {
                let shares = apportion(orders, &members, available, demand);
                let short = (0..members.len()).rev().find(|&position| {
                    let order = &orders[members[position]];
                    order.whole && shares[position] < order.quantity
                });
                match short {
                    Some(position) => position,
                    None => return members.into_iter().zip(shares).collect(),
                }
            }
        };
        demand -= orders[members.remove(leaving)].quantity;
    }
}

/// Serves every group, taking units from `lots`. Returns each order's picks.
fn allocate(ship: u64, lots: &mut [Lot], orders: &[Order]) -> Vec<Vec<Pick>> {
    // For each SKU, the lots that are not empty, in drawing order.
    let mut shelves: HashMap<&str, BTreeSet<(u64, &str, usize)>> = HashMap::new();
    for (i, lot) in lots.iter().enumerate() {
        shelves.entry(lot.sku).or_default().insert((lot.expiry, lot.name, i));
    }
    let mut groups: BTreeMap<(u64, Reverse<u64>, &str), Vec<usize>> = BTreeMap::new();
    for (i, order) in orders.iter().enumerate() {
        let key = (order.priority, Reverse(order.min_days), order.sku);
        groups.entry(key).or_default().push(i);
    }

    let mut picks: Vec<Vec<Pick>> = orders.iter().map(|_| Vec::new()).collect();
    for ((_, Reverse(min_days), sku), members) in groups {
        let Some(shelf) = shelves.get_mut(sku) else {
            continue;
        };
        let first_usable = (ship + min_days, "", 0usize);
        let demand: u128 = members.iter().map(|&i| orders[i].quantity).sum();
        let mut available: u128 = 0;
        for &(_, _, lot) in shelf.range(first_usable..) {
            available += lots[lot].left;
            if available >= demand {
                break; // More stock would not change any share.
            }
        }
        for (order, mut share) in settle(orders, members, available) {
            while share > 0 {
                let entry = *shelf
                    .range(first_usable..)
                    .next()
                    .expect("shares never exceed the usable stock");
                let lot = entry.2;
                let units = share.min(lots[lot].left);
                lots[lot].left -= units;
                share -= units;
                picks[order].push(Pick { lot, units });
                if lots[lot].left == 0 {
                    shelf.remove(&entry);
                }
            }
        }
    }
    picks
}

fn report(lots: &[Lot], orders: &[Order], picks: &[Vec<Pick>]) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for (order, drawn) in orders.iter().zip(picks) {
        let mut allocated: u128 = 0;
        for pick in drawn {
            writeln!(out, "PICK {} {} {}", order.name, lots[pick.lot].name, pick.units)?;
            allocated += pick.units;
        }
        writeln!(out, "DONE {} {} {}", order.name, allocated, order.quantity - allocated)?;
    }
    for lot in lots.iter().filter(|lot| lot.left > 0) {
        writeln!(out, "LEFT {} {}", lot.name, lot.left)?;
    }
    out.flush()
}

fn ship_date() -> Option<u64> {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    match args.as_slice() {
        [only] => parse_date(only.to_str()?),
        _ => None,
    }
}

fn refuse(line: usize, code: &str) -> io::Result<ExitCode> {
    println!("ERROR {line} {code}");
    Ok(ExitCode::from(1))
}

fn main() -> io::Result<ExitCode> {
    let Some(ship) = ship_date() else {
        return refuse(0, "usage");
    };
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    // Bytes that are not UTF-8 become characters that no field allows.
    let input = String::from_utf8_lossy(&bytes);
    let (mut lots, orders) = match parse_input(&input) {
        Ok(records) => records,
        Err((line, code)) => return refuse(line, code),
    };
    let picks = allocate(ship, &mut lots, &orders);
    report(&lots, &orders, &picks)?;
    Ok(ExitCode::SUCCESS)
}
