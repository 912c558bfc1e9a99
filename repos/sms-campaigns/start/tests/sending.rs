use sms_campaigns::{Account, Campaign, Contact, Tariff};

/// The parts as the handset shows them, and the charge.
fn send(text: &str) -> (Vec<String>, u64) {
    let batch = Campaign::new(text).unwrap().prepare(&[Contact::new("+447700900123").unwrap()]);
    let mut account = Account::new(Tariff::default().with_rate("+44", 40), 1000);
    let shown = account.send(&batch).unwrap().iter().map(|part| part.shown()).collect();
    (shown, 1000 - account.balance())
}

#[test]
fn a_full_single_part_is_charged_once() {
    assert_eq!(send(&"a".repeat(160)), (vec!["a".repeat(160)], 40));
}

#[test]
fn one_more_letter_makes_two_parts() {
    assert_eq!(send(&"a".repeat(161)), (vec!["a".repeat(153), "a".repeat(8)], 80));
}

#[test]
fn the_tulip_arrives() {
    let text = format!("{}🌷 on sale now", "a".repeat(66));
    assert_eq!(send(&text).0.concat(), text);
}
