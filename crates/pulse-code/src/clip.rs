//! Shortens text by cutting out the middle, since output is most useful at its start and end.

use std::collections::VecDeque;

/// Reserved for the "bytes left out" line.
const NOTICE_BYTES: usize = 48;

/// At most `limit` bytes of `text`.
pub fn clip(text: &str, limit: usize) -> String {
    let mut kept = HeadAndTail::new(limit);
    kept.push(text.as_bytes());
    kept.into_text()
}

/// Keeps the start and end of a stream of any length, in constant memory.
pub(crate) struct HeadAndTail {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    limit: usize,
    total: usize,
}

impl HeadAndTail {
    pub(crate) fn new(limit: usize) -> Self {
        Self { head: Vec::new(), tail: VecDeque::new(), limit: limit.max(NOTICE_BYTES), total: 0 }
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len();
        let (head, rest) = bytes.split_at(bytes.len().min(self.side() - self.head.len()));
        self.head.extend(head);
        let room = self.limit - self.side();
        self.tail.extend(&rest[rest.len().saturating_sub(room)..]);
        self.tail.drain(..self.tail.len().saturating_sub(room));
    }

    pub(crate) fn is_clipped(&self) -> bool {
        self.total > self.limit
    }

    pub(crate) fn into_text(mut self) -> String {
        if !self.is_clipped() {
            self.head.extend(self.tail);
            return String::from_utf8_lossy(&self.head).into_owned();
        }
        self.tail.drain(..self.tail.len() - self.side());
        let head = String::from_utf8_lossy(&self.head);
        let tail = String::from_utf8_lossy(self.tail.make_contiguous());
        // A cut may fall inside a character.
        let head = head.trim_end_matches(char::REPLACEMENT_CHARACTER);
        let tail = tail.trim_start_matches(char::REPLACEMENT_CHARACTER);
        let omitted = self.total.saturating_sub(head.len() + tail.len());
        format!("{head}\n[… {omitted} bytes left out …]\n{tail}")
    }

    /// How much is kept at each end of a clipped text.
    fn side(&self) -> usize {
        (self.limit - NOTICE_BYTES) / 2
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::conversation::tests::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn both_ends_survive_however_the_text_arrives(
            text in "[aé語🦀]{0,200}",
            limit in 64..400usize,
            piece in 1..90usize,
        ) {
            let mut kept = HeadAndTail::new(limit);
            text.as_bytes().chunks(piece).for_each(|bytes| kept.push(bytes));
            let clipped = kept.into_text();
            prop_assert!(clipped.len() <= limit);
            if text.len() <= limit {
                prop_assert_eq!(clipped, text);
            } else {
                let [head, _, tail] = clipped.lines().collect::<Vec<_>>()[..] else { panic!() };
                prop_assert!(!head.is_empty() && text.starts_with(head) && text.ends_with(tail));
            }
        }
    }
}
