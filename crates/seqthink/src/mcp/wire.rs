//! Reads one message for rmcp, which by itself leaves some bad ones unanswered.

use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequest, CallToolResult, ClientJsonRpcMessage, ContentBlock, JsonRpcRequest,
    ProtocolVersion, RequestId, ServerJsonRpcMessage, ServerResult,
};
pub use seqthink_core::dialect::arguments;
use seqthink_core::{dialect, limits, text};
use serde::Deserialize;
use serde_json::{Value, json};

/// The answer to a message that cannot be passed on; `None` where none is due.
pub type Refusal = Option<Value>;
pub type Member = Result<ClientJsonRpcMessage, Refusal>;

/// A batch's answers are all held until the last is ready.
const BATCH_MESSAGES: usize = 1000;

pub fn read(bytes: &[u8]) -> Result<ClientJsonRpcMessage, Refusal> {
    message(parse(bytes)?)
}

/// Earlier versions of the protocol had none, and later ones dropped them.
pub fn allows_batches(version: &ProtocolVersion) -> bool {
    *version == ProtocolVersion::V_2025_03_26
}

/// The members of a batch, each as [`read`] gives it; `None` for anything but an array.
pub fn read_batch(bytes: &[u8]) -> Option<Result<Vec<Member>, Refusal>> {
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let invalid = |id, why: String| error(id, ErrorData::invalid_request(why, None));
    let member = |member: Value| match RequestId::deserialize(&member["id"]) {
        Ok(id) if member["method"] == "initialize" => {
            Err(invalid(Some(id), "initialize cannot be part of a batch.".into()))
        }
        _ => message(member),
    };
    text.trim_ascii_start().starts_with(b"[").then(|| match parse(bytes)? {
        Value::Array(members) if (1..=BATCH_MESSAGES).contains(&members.len()) => {
            Ok(members.into_iter().map(member).collect())
        }
        _ => Err(invalid(None, format!("A batch holds 1 to {BATCH_MESSAGES} messages."))),
    })
}

fn message(mut message: Value) -> Member {
    let id = RequestId::deserialize(&message["id"]).ok();
    let is_request = message.get("id").is_some() && message.get("method").is_some();
    if is_request && id.is_none() {
        return Err(error(
            None,
            ErrorData::invalid_request("The id must be a string or an integer.", None),
        ));
    }
    if is_request && message["method"] == "tools/call" {
        return tool_call(message).map_err(|why| error(id, ErrorData::invalid_params(why, None)));
    }
    if let Some(message) =
        message.as_object_mut().filter(|it| it.get("params").is_some_and(Value::is_null))
    {
        message.remove("params");
    }
    let is_notification = message["method"].is_string() && !is_request;
    serde_json::from_value(message).map_err(|_| {
        let invalid = ErrorData::invalid_request(
            "That is no JSON-RPC 2.0 message. Batches need protocol version 2025-03-26.",
            None,
        );
        if is_notification { None } else { error(id, invalid) }
    })
}

/// The answer to a message past the limit, of which only the outline was kept.
pub fn too_long(outline: &Outline) -> Refusal {
    let why = format!(
        "The message is over the limit of {} MiB, and nothing of it was saved. A thought or a \
         conclusion can hold 1 MiB of text; split it into several steps.",
        limits::MESSAGE_BYTES >> 20
    );
    match outline.id_and_method() {
        (Some(id), method) if method == "tools/call" => {
            let result =
                ServerResult::CallToolResult(CallToolResult::error(vec![ContentBlock::text(why)]));
            Some(json!(ServerJsonRpcMessage::response(result, id)))
        }
        (id, _) => error(id, ErrorData::invalid_request(why, None)),
    }
}

/// JSON as hosts send it, which may hold text that was cut inside a character.
pub fn parse(bytes: &[u8]) -> Result<Value, Refusal> {
    dialect::read_json(bytes).map_err(|cause| {
        let mut outline = Outline::default();
        outline.add(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
        let why = format!("The message is not valid JSON: {cause}.");
        error(outline.id_and_method().0, ErrorData::parse_error(why, None))
    })
}

/// Typed directly, which is several times faster than trying each kind of request in turn.
fn tool_call(mut message: Value) -> Result<ClientJsonRpcMessage, String> {
    let sent = message
        .get_mut("params")
        .and_then(Value::as_object_mut)
        .and_then(|it| it.remove("arguments"));
    let mut call: JsonRpcRequest<CallToolRequest> = serde_json::from_value(message)
        .map_err(|cause| format!("Bad tools/call: {}.", text::line(&cause.to_string(), 200)))?;
    call.request.params.arguments = arguments(sent.unwrap_or_default())?;
    Ok(ClientJsonRpcMessage::request(call.request.into(), call.id))
}

/// JSON-RPC wants a null id where the request's cannot be read.
pub fn error(id: Option<RequestId>, error: ErrorData) -> Refusal {
    let mut answer = json!(ServerJsonRpcMessage::error(error, id.clone()));
    answer["id"] = json!(id);
    Some(answer)
}

/// The top level of a message with everything nested left out: enough to answer one that is too
/// long or too deep to parse. Clients put the id first or last.
#[derive(Default)]
pub struct Outline {
    top: Vec<u8>,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Outline {
    const BYTES: usize = 4096;

    pub fn add(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let depth_before = self.depth;
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'"' => self.is_in_string = !self.is_in_string,
                _ if self.is_in_string => self.is_escaped = byte == b'\\',
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            if depth_before.min(self.depth) <= 1 && self.top.len() < Self::BYTES {
                self.top.push(byte);
            }
        }
    }

    fn id_and_method(&self) -> (Option<RequestId>, Value) {
        let top: Value = serde_json::from_slice(&self.top).unwrap_or_default();
        (RequestId::deserialize(&top["id"]).ok(), top["method"].clone())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_utf16_text_is_read_as_its_lossy_form(
            units in prop::collection::vec(prop_oneof![0xd7feu16..0xe002, Just(0x5c), Just(0x75)], 0..8),
        ) {
            let escape = |&unit: &u16| if unit == 0x5c { "\\\\".into() } else { format!("\\u{unit:04x}") };
            let json = format!("\"{}\"", units.iter().map(escape).collect::<String>());
            prop_assert_eq!(parse(json.as_bytes()), Ok(String::from_utf16_lossy(&units).into()));
        }

        #[test]
        fn the_outline_finds_the_id_behind_any_params(text in "[\"\\\\{}\\[\\]a]{0,20}", cut in 0..40usize) {
            let message = json!({ "params": { "id": 1, "a": [text] }, "id": 7 }).to_string();
            let mut outline = Outline::default();
            message.as_bytes().chunks(cut + 1).for_each(|chunk| outline.add(chunk));
            prop_assert_eq!(outline.id_and_method().0, Some(RequestId::Number(7)));
        }
    }
}
