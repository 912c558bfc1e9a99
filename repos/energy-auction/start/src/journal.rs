use crate::message::Message;
use crate::ParseError;
use std::collections::HashSet;

/// Merges the gateways' logs into the sequence in which the exchange processes them.
pub fn merge(logs: &[&str]) -> Result<Vec<Message>, ParseError> {
    let mut messages = Vec::new();
    let mut seen = HashSet::new();
    for line in logs.iter().flat_map(|log| log.lines()).map(str::trim) {
        if line.is_empty() {
            continue;
        }
        let message = Message::parse(line).ok_or_else(|| ParseError(line.to_string()))?;
        if seen.insert(message.reference.clone()) {
            messages.push(message);
        }
    }
    messages.sort_unstable_by(|a, b| {
        a.received.cmp(&b.received).then_with(|| a.reference.cmp(&b.reference))
    });
    Ok(messages)
}
