use crate::Message;

/// The units of each part of a message, in sending order.
/// The units of one character always stay in the same part.
pub fn split(message: &Message) -> Vec<Vec<u16>> {
    let encoding = message.encoding;
    let units = encoding.encode(&message.text);
    if units.len() <= encoding.single_capacity() {
        return vec![units];
    }
    let mut parts = Vec::new();
    let mut part: Vec<u16> = Vec::new();
    let mut buffer = [0u8; 4];
    for c in message.text.chars() {
        let character = encoding.encode(c.encode_utf8(&mut buffer));
        if part.len() + character.len() > encoding.multipart_capacity() {
            parts.push(std::mem::take(&mut part));
        }
        part.extend(character);
    }
    parts.push(part);
    parts
}
