use crate::Message;

/// The units of each part of a message, in sending order.
pub fn split(message: &Message) -> Vec<Vec<u16>> {
    let encoding = message.encoding;
    let units = encoding.encode(&message.text);
    if units.len() <= encoding.single_capacity() {
        return vec![units];
    }
    let mut parts = Vec::new();
    let mut part = Vec::new();
    for c in message.text.chars() {
        let character = encoding.encode(c.encode_utf8(&mut [0; 4]));
        if part.len() + character.len() > encoding.multipart_capacity() {
            parts.push(std::mem::take(&mut part));
        }
        part.extend(character);
    }
    parts.push(part);
    parts
}
