//! Splits input into lines of bounded length.

use seqthink_core::limits::MESSAGE_BYTES;
use tokio::io::{AsyncBufRead, AsyncBufReadExt};

use super::wire::Outline;

pub enum Line {
    Whole(Vec<u8>),
    TooLong(Outline),
}

pub struct Lines<R> {
    input: R,
    line: Line,
    has_ended: bool,
}

impl<R: AsyncBufRead + Unpin> Lines<R> {
    pub fn new(input: R) -> Self {
        Self { input, line: Line::Whole(Vec::new()), has_ended: false }
    }

    /// The next line that is not blank; the last needs no line break. Safe to cancel.
    pub async fn next(&mut self) -> Option<Line> {
        while !self.has_ended {
            // Input that fails has ended, as far as anything can be done about it.
            let buffer = self.input.fill_buf().await.unwrap_or_default();
            self.has_ended = buffer.is_empty();
            let end = memchr::memchr(b'\n', buffer);
            let length = end.map_or(buffer.len(), |at| at + 1);
            self.line.add(&buffer[..length]);
            self.input.consume(length);
            if end.is_some() || self.has_ended {
                match std::mem::replace(&mut self.line, Line::Whole(Vec::new())) {
                    Line::Whole(bytes) if bytes.trim_ascii().is_empty() => {}
                    line => return Some(line),
                }
            }
        }
        None
    }
}

impl Line {
    fn add(&mut self, bytes: &[u8]) {
        match self {
            Self::Whole(line) if line.len() + bytes.len() <= MESSAGE_BYTES => line.extend(bytes),
            Self::Whole(line) => {
                let mut outline = Outline::default();
                outline.add(line);
                outline.add(bytes);
                *self = Self::TooLong(outline);
            }
            Self::TooLong(outline) => outline.add(bytes),
        }
    }
}
