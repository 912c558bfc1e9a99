use crate::Message;

/// The units of each part of a message, in sending order.
pub fn split(message: &Message) -> Vec<Vec<u16>> {
    let encoding = message.encoding;
    let units = encoding.encode(&message.text);
    if units.len() <= encoding.single_capacity() {
        return vec![units];
    }
    let mut parts = Vec::new();
    let mut rest = units.as_slice();
    while !rest.is_empty() {
        let mut end = rest.len().min(encoding.multipart_capacity());
        if end < rest.len() && ((0xd800..0xdc00).contains(&rest[end - 1])) {
            end -= 1;
        }
        parts.push(rest[..end].to_vec());
        rest = &rest[end..];
    }
    parts
}
