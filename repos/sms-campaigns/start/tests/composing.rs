use sms_campaigns::{Campaign, Contact, Encoding, Message, Skip};

fn contact() -> Contact {
    Contact::new("+44 7700 900123").unwrap()
}

fn message(template: &str, name: &str) -> Message {
    let campaign = Campaign::new(template).unwrap().smart_encoding(true);
    campaign.prepare(&[contact().with("name", name)]).messages.remove(0)
}

#[test]
fn filters_apply_in_order() {
    assert_eq!(message("Hi {{name|default:friend|upper|max:3}}!", "").text, "Hi FRI!");
}

#[test]
fn greets_jerome_in_full() {
    assert_eq!(message("Salut {{name|max:6}}", "Jérôme").text, "Salut Jérôme");
}

#[test]
fn smart_encoding_replaces_a_curly_apostrophe() {
    let sent = message("Today’s offer", "");
    assert_eq!((sent.text.as_str(), sent.encoding), ("Today's offer", Encoding::Gsm7));
}

#[test]
fn skips_whom_it_cannot_address() {
    let batch = Campaign::new("Hi {{name}}").unwrap().prepare(&[contact(), contact()]);
    let reasons: Vec<Skip> = batch.skipped.into_iter().map(|(_, reason)| reason).collect();
    assert_eq!(reasons, [Skip::MissingField("name".into()), Skip::Duplicate]);
}
