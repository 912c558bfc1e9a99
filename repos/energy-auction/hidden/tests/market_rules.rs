use energy_auction::{Fill, ParseError, Rejection, Session, Side};

const GATE: &str = "2026-01-02T12:00:00+01:00";

fn replay(lines: &[&str]) -> Session {
    Session::replay(GATE, &[&lines.join("\n")]).unwrap()
}

/// Actions sent through one gateway, a minute apart.
fn in_turn(actions: &[&str]) -> Session {
    let line =
        |(action, n): (&&str, u32)| format!("2026-01-02T09:{n:02}:00+01:00 north-{n} {action}\n");
    Session::replay(GATE, &[&actions.iter().zip(1..).map(line).collect::<String>()]).unwrap()
}

/// Checks that orders at one price, sent with these stamps and references, queue as listed, however they are logged.
fn assert_sequence(heads: &[&str]) {
    let ids: Vec<String> = (0..heads.len()).map(|n| format!("S{}", 90 - n)).collect();
    let mut lines: Vec<String> = heads
        .iter()
        .zip(&ids)
        .map(|(head, id)| format!("{head} place {id} 12 sell 50.00 10"))
        .collect();
    for _ in 0..2 {
        let logs: Vec<&str> = lines.iter().map(String::as_str).collect();
        assert_eq!(queue(&Session::replay(GATE, &logs).unwrap(), Side::Sell), ids);
        assert_eq!(queue(&replay(&logs), Side::Sell), ids);
        lines.reverse();
    }
}

fn queue(session: &Session, side: Side) -> Vec<&str> {
    session.queue(12, side).iter().map(|order| order.id.as_str()).collect()
}

fn listed(fills: &[Fill]) -> Vec<(&str, u64)> {
    fills.iter().map(|fill| (fill.order.as_str(), fill.quantity)).collect()
}

fn rejected(session: &Session) -> Vec<(&str, Rejection)> {
    session.rejections().iter().map(|(reference, reason)| (reference.as_str(), *reason)).collect()
}

#[test]
fn bids_queue_by_highest_price_then_by_arrival() {
    let session = in_turn(&[
        "place Z 12 buy 80.00 10",
        "place N 12 buy -3.00 10",
        "place A 12 buy 80.00 30",
        "place H 12 buy 100.00 10",
        "place M 12 buy 80.00 20",
    ]);
    assert_eq!(queue(&session, Side::Buy), ["H", "Z", "A", "M", "N"]);
}

#[test]
fn offers_queue_by_lowest_price_then_by_arrival() {
    let session = in_turn(&[
        "place Z 12 sell -0.50 10",
        "place H 12 sell 9.00 10",
        "place A 12 sell -0.50 10",
        "place N 12 sell -20.00 10",
    ]);
    assert_eq!(queue(&session, Side::Sell), ["N", "Z", "A", "H"]);
}

#[test]
fn the_earlier_bid_at_the_margin_is_served_first() {
    let session = in_turn(&[
        "place Z 12 buy 80.00 10",
        "place A 12 buy 80.00 10",
        "place M 12 buy 80.00 10",
        "place S 12 sell 80.00 15",
    ]);
    assert_eq!(listed(&session.results()[0].bought), [("Z", 10), ("A", 5)]);
}

#[test]
fn the_earlier_offer_at_the_margin_is_served_first() {
    let session = in_turn(&[
        "place Z 12 sell 80.00 10",
        "place A 12 sell 80.00 10",
        "place M 12 sell 80.00 10",
        "place B 12 buy 80.00 15",
    ]);
    assert_eq!(listed(&session.results()[0].sold), [("Z", 10), ("A", 5)]);
}

#[test]
fn fills_are_listed_in_priority_order_across_prices() {
    let session = in_turn(&[
        "place B1 12 buy 70.00 10",
        "place B2 12 buy 90.00 10",
        "place B3 12 buy 70.00 10",
        "place B4 12 buy 90.00 10",
        "place B5 12 buy 10.00 10",
        "place S 12 sell 70.00 34",
    ]);
    assert_eq!(
        listed(&session.results()[0].bought),
        [("B2", 10), ("B4", 10), ("B1", 10), ("B3", 4)]
    );
}

#[test]
fn a_long_queue_is_filled_as_it_is_shown() {
    let mut actions: Vec<String> =
        (0..48).map(|n| format!("place B{n} 12 buy {}.00 1", 50 + n % 3)).collect();
    actions.push("place S 12 sell 50.00 40".to_string());
    let session = in_turn(&actions.iter().map(String::as_str).collect::<Vec<_>>());
    let expected: Vec<String> = [2, 1, 0]
        .iter()
        .flat_map(|&first| (first..48).step_by(3))
        .map(|n| format!("B{n}"))
        .collect();
    assert_eq!(queue(&session, Side::Buy), expected);
    let served: Vec<String> =
        session.results().remove(0).bought.into_iter().map(|fill| fill.order).collect();
    assert_eq!(served, expected[..40]);
}

#[test]
fn a_reduced_or_unchanged_bid_keeps_its_place() {
    let session = in_turn(&[
        "place A 12 buy 80.00 20",
        "place B 12 buy 80.00 20",
        "amend A 80.00 8",
        "amend A 80.00 8",
        "place S 12 sell 80.00 10",
    ]);
    assert_eq!(queue(&session, Side::Buy), ["A", "B"]);
    assert_eq!(listed(&session.results()[0].bought), [("A", 8), ("B", 2)]);
}

#[test]
fn an_increased_bid_joins_the_queue_anew() {
    let session = in_turn(&[
        "place A 12 buy 80.00 20",
        "place B 12 buy 80.00 20",
        "amend A 80.00 21",
        "place S 12 sell 80.00 25",
    ]);
    assert_eq!(queue(&session, Side::Buy), ["B", "A"]);
    assert_eq!(listed(&session.results()[0].bought), [("B", 20), ("A", 5)]);
}

#[test]
fn a_repriced_order_joins_the_queue_anew() {
    for (word, side) in [("buy", Side::Buy), ("sell", Side::Sell)] {
        let session = in_turn(&[
            &format!("place A 12 {word} 81.00 20"),
            &format!("place B 12 {word} 80.00 20"),
            "amend A 80.00 5",
        ]);
        assert_eq!(queue(&session, side), ["B", "A"]);
    }
}

#[test]
fn a_cancellation_leaves_the_others_in_place() {
    let session = in_turn(&[
        "place A 12 buy 80.00 10",
        "place B 12 buy 80.00 10",
        "place C 12 buy 80.00 10",
        "place D 12 buy 80.00 10",
        "cancel A",
    ]);
    assert_eq!(queue(&session, Side::Buy), ["B", "C", "D"]);
}

#[test]
fn gateways_on_different_clocks_are_merged_by_instant() {
    assert_sequence(&[
        "2026-01-02T13:00:00+05:30 south-1",
        "2026-01-02T09:00:00+01:00 north-1",
        "2026-01-02T08:00:01+00:00 west-1",
        "2026-01-02T05:00:00-03:30 east-1",
    ]);
}

#[test]
fn instants_are_compared_across_midnight_and_new_year() {
    assert_sequence(&[
        "2026-01-01T00:10:00+01:00 north-1",
        "2025-12-31T23:20:00+00:00 west-1",
        "2026-01-01T00:05:00+00:00 west-2",
        "2025-12-31T21:30:00-03:00 east-1",
    ]);
}

#[test]
fn the_repeated_hour_comes_after_the_first() {
    assert_sequence(&[
        "2025-10-26T02:10:00+02:00 west-1",
        "2025-10-26T02:50:00+02:00 south-1",
        "2025-10-26T02:10:00+01:00 north-1",
    ]);
}

#[test]
fn one_instant_on_different_clocks_goes_by_gateway_name() {
    assert_sequence(&[
        "2026-01-02T09:00:00+01:00 east-7",
        "2026-01-02T08:00:00+00:00 north-6",
        "2026-01-02T10:00:00+02:00 south-5",
    ]);
}

#[test]
fn message_numbers_compare_as_numbers() {
    assert_sequence(&[
        "2026-01-02T09:00:00+01:00 north-9",
        "2026-01-02T09:00:00+01:00 north-10",
        "2026-01-02T09:00:00+01:00 north-99",
        "2026-01-02T09:00:00+01:00 north-100",
        "2026-01-02T09:00:00+01:00 north-70000",
    ]);
}

#[test]
fn the_gateway_name_counts_before_the_number() {
    assert_sequence(&[
        "2026-01-02T09:00:00+01:00 east-1000",
        "2026-01-02T09:00:00+01:00 north-20",
        "2026-01-02T09:00:00+01:00 northeast-3",
        "2026-01-02T09:00:00+01:00 west-1",
    ]);
}

#[test]
fn the_instant_counts_before_the_number() {
    assert_sequence(&["2026-01-02T09:00:00+01:00 north-12", "2026-01-02T09:00:01+01:00 north-11"]);
}

#[test]
fn an_amendment_in_the_same_second_is_applied() {
    let session = replay(&[
        "2026-01-02T09:00:00+01:00 north-99 place A 12 buy 80.00 10",
        "2026-01-02T09:00:00+01:00 north-100 amend A 82.00 7",
    ]);
    assert!(session.rejections().is_empty());
    let bids = session.queue(12, Side::Buy);
    assert_eq!((bids[0].price, bids[0].quantity), (8200, 7));
}

#[test]
fn a_repeated_line_is_processed_once() {
    let line = "2026-01-02T09:00:00+01:00 north-1 place A 12 buy 80.00 10";
    let session =
        replay(&[line, "2026-01-02T09:01:00+01:00 west-1 place B 12 buy 80.00 10", "", line]);
    assert!(session.rejections().is_empty());
    assert_eq!(queue(&session, Side::Buy), ["A", "B"]);
}

#[test]
fn rejections_are_listed_in_processing_order() {
    let session = replay(&[
        "2026-01-02T11:00:00+00:00 west-3 cancel A",
        "2026-01-02T10:59:59+00:00 west-2 cancel X",
        "2026-01-02T11:30:00+01:00 north-2 place A 12 buy 1.00 1",
        "2026-01-02T12:15:00+02:00 south-1 place A 12 sell 1.00 1",
    ]);
    assert_eq!(
        rejected(&session),
        [
            ("north-2", Rejection::DuplicateOrder),
            ("west-2", Rejection::UnknownOrder),
            ("west-3", Rejection::GateClosed)
        ]
    );
    assert_eq!(queue(&session, Side::Sell), ["A"]);
}

#[test]
fn prices_follow_volume_then_imbalance_then_the_lowest() {
    let session = in_turn(&[
        "place A 10 buy 30.00 10",
        "place B 10 sell -10.00 10",
        "place C 2 buy 30.00 10",
        "place D 2 buy 20.00 5",
        "place E 2 sell 20.00 10",
        "place F 5 buy 10.00 10",
        "place G 5 sell 11.00 10",
    ]);
    let results: Vec<_> = session.results().iter().map(|r| (r.hour, r.price, r.volume)).collect();
    assert_eq!(results, [(2, 3000, 10), (10, -1000, 10)]);
}

#[test]
fn malformed_lines_are_still_refused() {
    for line in [
        "2025-02-29T09:00:00+01:00 north-1 cancel A",
        "2026-01-02T24:00:00+01:00 north-1 cancel A",
        "2026-01-02T09:00:00 north-1 cancel A",
        "2026-01-02T09:00:00+01:00 north-x cancel A",
    ] {
        assert_eq!(Session::replay(GATE, &[line]).err(), Some(ParseError(line.to_string())));
    }
}

#[test]
fn a_busy_second_on_two_gateways_is_served_in_sequence() {
    let session = replay(&[
        "2026-01-02T08:00:00+00:00 west-1 place C 12 buy 80.00 10",
        "2026-01-02T09:00:00+01:00 north-10 place B 12 buy 80.00 10",
        "2026-01-02T09:00:00+01:00 north-9 place A 12 buy 80.00 10",
        "2026-01-02T09:30:00+01:00 north-11 place S 12 sell 80.00 25",
    ]);
    assert_eq!(queue(&session, Side::Buy), ["A", "B", "C"]);
    assert_eq!(listed(&session.results()[0].bought), [("A", 10), ("B", 10), ("C", 5)]);
}
