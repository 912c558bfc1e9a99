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

#[test]
fn each_field_of_a_stamp_keeps_its_limits() {
    let read = |stamp: &str| Session::replay(GATE, &[&format!("{stamp} north-1 cancel A")]).is_ok();
    for stamp in ["2024-02-29T23:59:59+14:00", "2025-12-31T00:00:00-03:59"] {
        assert!(read(stamp), "{stamp}");
    }
    for stamp in [
        "2025-06-01T09:60:00+01:00",
        "2025-06-01T09:00:60+01:00",
        "2025-06-01T09:00:00+15:00",
        "2025-06-01T09:00:00+01:60",
        "2025-13-01T09:00:00+01:00",
        "2025-06-31T09:00:00+01:00",
        "2025-06-00T09:00:00+01:00",
    ] {
        assert!(!read(stamp), "{stamp}");
    }
}

#[test]
fn instants_are_compared_across_the_end_of_february() {
    assert_sequence(&[
        "2024-02-28T23:40:00+00:00 west-1",
        "2024-03-01T00:10:00+01:00 north-1",
        "2024-02-29T23:20:00+00:00 west-2",
        "2025-03-01T00:10:00+01:00 north-2",
        "2025-02-28T23:20:00+00:00 west-3",
    ]);
}

/// A seeded source of numbers, so that every run tries the same inputs.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

/// The stamp of an instant, given in seconds from the start of 2025-12-30 in UTC, on a clock that is `offset` minutes ahead.
fn stamp(instant: i64, offset: i64) -> String {
    let local = instant + offset * 60;
    let date = ["2025-12-30", "2025-12-31", "2026-01-01", "2026-01-02"][(local / 86_400) as usize];
    let clock = format!("{:02}:{:02}:{:02}", local / 3600 % 24, local / 60 % 60, local % 60);
    let sign = if offset < 0 { '-' } else { '+' };
    format!("{date}T{clock}{sign}{:02}:{:02}", offset.abs() / 60, offset.abs() % 60)
}

/// Id, side, price and quantity. The model keeps these in the order in which they joined the queue.
type Open = (String, Side, i64, u64);

fn by_priority(open: &[Open], side: Side) -> Vec<Open> {
    let mut orders: Vec<Open> = open.iter().filter(|order| order.1 == side).cloned().collect();
    orders.sort_by_key(|order| if side == Side::Buy { -order.2 } else { order.2 });
    orders
}

fn expected_fills(open: &[Open], side: Side, mut left: u64) -> Vec<Fill> {
    let mut fills = Vec::new();
    for (order, _, _, wanted) in by_priority(open, side) {
        let quantity = wanted.min(left);
        left -= quantity;
        fills.extend((quantity > 0).then_some(Fill { order, quantity }));
    }
    fills
}

#[test]
fn random_days_agree_with_the_market_rules() {
    let mut dice = Dice(3);
    let midnight = 2 * 86_400;
    let gate = midnight + 3600;
    for _ in 0..150 {
        let mut heads: Vec<(i64, &str, usize)> = (0..40)
            .map(|n| {
                let instant = midnight + dice.pick(&[-9000, -61, -1, 0, 1, 59, 1800, 3599, 3600]);
                (instant, dice.pick(&["east", "north", "northeast"]), n * n + 1)
            })
            .collect();
        heads.sort();
        let (mut open, mut used) = (Vec::<Open>::new(), Vec::new());
        let (mut lines, mut rejections) = (Vec::new(), Vec::new());
        for (instant, gateway, number) in heads {
            let id = format!("O{}", dice.below(14));
            let (price, quantity) = (dice.pick(&[-5, 20, 30]), 1 + dice.below(4) as u64);
            let (word, side) = dice.pick(&[("buy", Side::Buy), ("sell", Side::Sell)]);
            let verb = dice.pick(&["place", "place", "place", "amend", "amend", "cancel"]);
            let details = match verb {
                "place" => format!("12 {word} {price}.00 {quantity}"),
                "amend" => format!("{price}.00 {quantity}"),
                _ => String::new(),
            };
            let reference = format!("{gateway}-{number}");
            let received = stamp(instant, dice.pick(&[0, 60, 120, 345, -210]));
            for _ in 0..dice.pick(&[1, 1, 1, 2]) {
                let line = format!("{received} {reference} {verb} {id} {details}");
                lines.insert(dice.below(lines.len() + 1), line);
            }
            match (verb, open.iter().position(|order| order.0 == id)) {
                _ if instant >= gate => rejections.push((reference, Rejection::GateClosed)),
                ("place", _) if used.contains(&id) => {
                    rejections.push((reference, Rejection::DuplicateOrder))
                }
                ("place", _) => {
                    used.push(id.clone());
                    open.push((id, side, price * 100, quantity));
                }
                (_, None) => rejections.push((reference, Rejection::UnknownOrder)),
                ("amend", Some(at)) => {
                    let old = open.remove(at);
                    let stays = old.2 == price * 100 && quantity <= old.3;
                    let at = if stays { at } else { open.len() };
                    open.insert(at, (id, old.1, price * 100, quantity));
                }
                (_, Some(at)) => drop(open.remove(at)),
            }
        }
        let logs: Vec<String> = lines.chunks(17).map(|log| log.join("\n")).collect();
        let logs: Vec<&str> = logs.iter().map(String::as_str).collect();
        let session = Session::replay(&stamp(gate, 60), &logs).unwrap();
        assert_eq!(session.rejections(), rejections, "{lines:#?}");
        for side in [Side::Buy, Side::Sell] {
            let shown = session.queue(12, side).into_iter();
            let shown: Vec<Open> =
                shown.map(|o| (o.id.clone(), o.side, o.price, o.quantity)).collect();
            assert_eq!(shown, by_priority(&open, side), "{lines:#?}");
        }
        let candidates = open.iter().map(|&(_, _, price, _)| {
            let demand: u64 =
                open.iter().filter(|o| o.1 == Side::Buy && o.2 >= price).map(|o| o.3).sum();
            let supply: u64 =
                open.iter().filter(|o| o.1 == Side::Sell && o.2 <= price).map(|o| o.3).sum();
            (demand.min(supply), demand.abs_diff(supply), price)
        });
        let best = candidates.filter(|c| c.0 > 0).min_by_key(|c| (u64::MAX - c.0, c.1, c.2));
        let expected = best.map(|(volume, _, price)| {
            let fills = [Side::Buy, Side::Sell].map(|side| expected_fills(&open, side, volume));
            (price, volume, fills)
        });
        let result = session.results().pop().map(|r| (r.price, r.volume, [r.bought, r.sold]));
        assert_eq!(result, expected, "{lines:#?}");
    }
}
