mod contracts;

use freight::{rates, Parcel};
use std::process::ExitCode;

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let Some((zone, parcels)) = parse_args(&args) else {
        eprintln!("usage: freight ZONE LxWxH:GRAMS...");
        return ExitCode::from(2);
    };
    for o in rates::offers(&contracts::tariffs(), zone, &parcels) {
        println!("{}\t{}\t{}\t{}", o.service, o.days, o.chargeable_grams, o.total_cents);
    }
    ExitCode::SUCCESS
}

fn parse_args(args: &[String]) -> Option<(&str, Vec<Parcel>)> {
    let (zone, rest) = args.split_first()?;
    let parcels: Option<Vec<Parcel>> = rest.iter().map(|arg| parse_parcel(arg)).collect();
    Some((zone, parcels?))
}

fn parse_parcel(arg: &str) -> Option<Parcel> {
    let (sides, grams) = arg.split_once(':')?;
    let sides: Option<Vec<u64>> = sides.split('x').map(|s| s.parse().ok()).collect();
    Some(Parcel { sides_cm: sides?.try_into().ok()?, grams: grams.parse().ok()? })
}
