use crate::message::Message;
use crate::time::Stamp;
use crate::ParseError;
use std::collections::HashSet;

/// Merges the gateways' logs into the sequence in which the exchange processes them.
pub fn merge(logs: &[&str]) -> Result<Vec<Message>, ParseError> {
    let mut messages = Vec::new();
    for line in logs.iter().flat_map(|log| log.lines()).map(str::trim) {
        if line.is_empty() {
            continue;
        }
        messages.push(Message::parse(line).ok_or_else(|| ParseError(line.to_string()))?);
    }
    messages.sort_by(|a, b| sequence_key(a).cmp(&sequence_key(b)));
    let mut seen = HashSet::new();
    messages.retain(|message| seen.insert(message.reference.clone()));
    Ok(messages)
}

/// The instant of receipt, the gateway's name and the message number.
fn sequence_key(message: &Message) -> (Stamp, &str, u32) {
    const CHECKED: &str = "Message::parse accepts only well-formed references";
    let (gateway, number) = message.reference.split_once('-').expect(CHECKED);
    (message.received, gateway, number.parse().expect(CHECKED))
}
