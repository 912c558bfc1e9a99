use energy_auction::{Fill, Rejection, Session, Side};

fn replay(log: &str) -> Session {
    Session::replay("2025-10-26T12:00:00+01:00", &[log]).unwrap()
}

fn queue(session: &Session, side: Side) -> Vec<&str> {
    session.queue(12, side).iter().map(|order| order.id.as_str()).collect()
}

#[test]
fn the_cheapest_sellers_are_served_first() {
    let session = replay(
        "2025-10-26T09:00:00+01:00 north-1 place S1 12 sell 60.00 30
         2025-10-26T09:01:00+01:00 north-2 place S2 12 sell -5.00 30
         2025-10-26T09:02:00+01:00 north-3 place B1 12 buy 70.00 40",
    );
    let outcome = &session.results()[0];
    let fill = |order: &str, quantity| Fill { order: order.to_string(), quantity };
    assert_eq!((outcome.price, outcome.volume), (6000, 40));
    assert_eq!(outcome.sold, [fill("S2", 30), fill("S1", 10)]);
}

#[test]
fn the_screen_shows_the_earlier_bid_in_front() {
    let session = replay(
        "2025-10-26T09:00:00+01:00 north-1 place B1 12 buy 80.00 10
         2025-10-26T09:10:00+01:00 north-2 place B2 12 buy 80.00 10",
    );
    assert_eq!(queue(&session, Side::Buy), ["B1", "B2"]);
}

#[test]
fn an_order_can_be_cancelled_after_the_clocks_go_back() {
    let session = replay(
        "2025-10-26T02:50:00+02:00 north-1 place S1 12 sell 60.00 10
         2025-10-26T02:10:00+01:00 north-2 cancel S1",
    );
    assert!(session.rejections().is_empty());
    assert!(queue(&session, Side::Sell).is_empty());
}

#[test]
fn late_orders_are_rejected() {
    let session = replay("2025-10-26T11:00:00+00:00 west-1 place B1 12 buy 80.00 10");
    assert_eq!(session.rejections(), [("west-1".to_string(), Rejection::GateClosed)]);
}
