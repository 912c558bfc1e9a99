use order_book::{Exchange, Side};

/// The events of the last line.
fn after(lines: &[&str]) -> Vec<String> {
    let mut exchange = Exchange::default();
    let mut events = Vec::new();
    for line in lines {
        events = exchange.handle(line).unwrap();
    }
    events.iter().map(ToString::to_string).collect()
}

#[test]
fn the_best_price_trades_first() {
    let events = after(&["SELL 1 10 @ 201", "SELL 2 10 @ 200", "BUY 3 15 @ 201"]);
    assert_eq!(events, ["TRADE 10 @ 200", "TRADE 5 @ 201", "ASK 0 @ 200", "ASK 5 @ 201"]);
}

#[test]
fn an_iceberg_shows_its_peak() {
    let mut exchange = Exchange::default();
    exchange.handle("SELL 1 50 @ 200 PEAK 10").unwrap();
    exchange.handle("BUY 2 14 @ 200").unwrap();
    assert_eq!(exchange.depth(Side::Sell), [(200, 6)]);
    assert_eq!(exchange.position(2).held, 14);
}

#[test]
fn a_member_does_not_trade_with_itself() {
    assert_eq!(after(&["SELL 1 10 @ 200", "BUY 1 4 @ 200"]), ["CANCELLED 2 4 SelfTrade"]);
}

#[test]
fn a_trade_triggers_a_stop() {
    let events = after(&["SELL 1 10 @ 200", "BUY 2 3 @ 200 STOP 200", "BUY 3 1 @ 200"]);
    assert_eq!(events, ["TRADE 1 @ 200", "TRIGGERED 2", "TRADE 3 @ 200", "ASK 6 @ 200"]);
}

#[test]
fn the_mill_gets_its_wheat() {
    let events = after(&["SELL 1 60 @ 200 PEAK 40", "BUY 2 60 @ 200 ALL"]);
    assert_eq!(events, ["TRADE 40 @ 200", "TRADE 20 @ 200", "ASK 0 @ 200"]);
}
