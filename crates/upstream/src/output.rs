//! What a tool call gave, cut to size for the reply and the store.

use rmcp::model::CallToolResult;
use seqthink_core::model::Outcome;
use seqthink_core::{limits, text};
use serde_json::{Value, json};

/// Room for the wrapping of a block that is cut, and for the mark after it.
const MARK_BYTES: usize = 200;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Failure {
    /// No server has a tool of that name.
    #[error("{0}")]
    Unknown(String),
    /// The call never reached the tool.
    #[error("{0}")]
    Undelivered(String),
    #[error("{0} The tool may have run, in whole or in part.")]
    Unanswered(String),
    /// The tool, or its server, answered with an error.
    #[error("{0}")]
    Reported(String),
}

impl Failure {
    pub fn reported_in(content: Vec<Value>) -> Self {
        let texts: Vec<_> = content.iter().filter_map(Outcome::text_of).collect();
        let said = Some(texts.join("\n")).filter(|said| !said.trim().is_empty());
        Self::Reported(said.unwrap_or("The tool failed, and gave no reason.".into()))
    }

    pub fn may_have_run(&self) -> bool {
        matches!(self, Self::Unanswered(_) | Self::Reported(_))
    }
}

pub fn text(text: String) -> Value {
    Value::from_iter([("type", "text".into()), ("text", Value::String(text))])
}

pub fn content_of(result: CallToolResult) -> Result<Vec<Value>, Failure> {
    let mut content: Vec<_> = result.content.iter().map(|block| json!(block)).collect();
    if content.is_empty() {
        content.extend(result.structured_content.map(|value| text(value.to_string())));
    }
    if result.is_error == Some(true) { Err(Failure::reported_in(content)) } else { Ok(content) }
}

/// Content of at most `limit` bytes as JSON, with a mark wherever something is missing.
pub fn fit(content: &[Value], limit: usize) -> Vec<Value> {
    let (mut kept, mut room) = (Vec::new(), limit.saturating_sub(MARK_BYTES));
    for (index, block) in content.iter().enumerate() {
        let whole = (!limits::is_too_deep(block)).then(|| size_within(block, room)).flatten();
        let (block, size) = match (whole, Outcome::text_of(block)) {
            (Some(size), _) => (block.clone(), size),
            (None, said) => {
                let plain = text(said.map_or_else(|| left_out(block), str::to_owned));
                let Some(size) = size_within(&plain, room) else {
                    let later = (content.len() - index - 1) as u64;
                    let mut cut = cut(said.unwrap_or_default(), room);
                    if later > 0 || said.is_none() {
                        let blocks = text::count(later + u64::from(said.is_none()), "more block");
                        cut += &format!("\n[Output truncated: {blocks} left out.]");
                    }
                    kept.push(text(cut));
                    break;
                };
                (plain, size)
            }
        };
        room -= size;
        kept.push(block);
    }
    kept
}

/// The text, or as much as takes `room` bytes as a JSON string and then a mark.
pub fn cut(text: &str, room: usize) -> String {
    let mut end = text.floor_char_boundary(room);
    // An escape takes at most six bytes, so this never drops more than it must.
    while let Some(excess @ 1..) = (text::json(&&text[..end]).len() - 2).checked_sub(room) {
        end = text.floor_char_boundary(end - excess.div_ceil(6));
    }
    match text.len() - end {
        0 => text.to_owned(),
        lost => {
            format!("{}\n[Output truncated: {lost} of {} bytes cut.]", &text[..end], text.len())
        }
    }
}

fn left_out(block: &Value) -> String {
    let kind = block["mimeType"].as_str().or(block["type"].as_str()).unwrap_or("content");
    format!("[Output truncated: {} left out, too large.]", text::line(kind, 60))
}

/// A block's size in a list, found without writing out more than `room` bytes.
fn size_within(block: &Value, room: usize) -> Option<usize> {
    struct Room(usize);
    impl std::io::Write for Room {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0 = self.0.checked_sub(bytes.len()).ok_or(std::io::ErrorKind::StorageFull)?;
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let mut left = Room(room.checked_sub(",".len())?);
    serde_json::to_writer(&mut left, block).ok().map(|()| room - left.0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn block() -> impl Strategy<Value = Value> {
        prop_oneof![
            "[a\"\n\u{1}é🦀]{0,400}".prop_map(text),
            (0..2000usize).prop_map(|bytes| json!({ "type": "image", "data": "A".repeat(bytes) })),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn content_is_whole_or_marked_and_always_within_the_limit(
            content in prop::collection::vec(block(), 0..6), limit in 1000..3000usize,
        ) {
            let kept = fit(&content, limit);
            let written = text::json(&kept);
            prop_assert!(written.len() <= limit);
            prop_assert_eq!(kept != content, written.contains("[Output truncated"));
            prop_assert!(kept == content || text::json(&content).len() > limit - MARK_BYTES);
        }
    }

    #[test]
    fn a_block_nested_too_deep_to_read_back_keeps_only_its_text() {
        let deep = (0..100).fold(json!(1), |inner, _| json!([inner]));
        let block = json!({ "type": "text", "text": "found", "_meta": deep });
        assert_eq!(fit(&[block], 1000), [text("found".into())]);
    }
}
