use crate::Message;

/// The units of each part of a message, in sending order.
pub fn split(message: &Message) -> Vec<Vec<u16>> {
    let encoding = message.encoding;
    let units = encoding.encode(&message.text);
    if units.len() <= encoding.single_capacity() {
        return vec![units];
    }
    units.chunks(encoding.multipart_capacity()).map(<[u16]>::to_vec).collect()
}
