//! Answers a host's hook events: the gate, and recall.

pub mod policy;
mod recall;
mod receipt;
mod respond;
mod state;

use anyhow::Result;
use serde_json::Value;

pub use self::respond::respond;
pub use self::state::was_told;
use super::description::{HookReply, Protocol, event};
use seqthink_app::settings::Settings;
use seqthink_app::terminal;

/// The host's answer to a payload. A failure becomes a notice, so that it never stops the agent.
pub fn answer(protocol: &Protocol, payload: Result<Value>, settings: Result<Settings>) -> Value {
    let (mut name, mut reply) = (String::new(), HookReply::default());
    if let Some(answer) = payload.as_ref().ok().and_then(protocol.answer_query) {
        return answer;
    }
    let outcome = payload.and_then(|mut payload| {
        if (protocol.is_from_another_host)(&payload) {
            return Ok(());
        }
        name = event::name(&payload)?.to_owned();
        let Some(event) = (protocol.read_event)(&mut payload)? else { return Ok(()) };
        respond(protocol, event, settings?, &mut reply)
    });
    if let Err(error) = outcome {
        let notice = format!("seqthink: the hook failed, so the agent goes ahead: {error:#}");
        reply.notice = Some(terminal::safe(&notice).into_owned());
    }
    if let Some(notice) = reply.notice.take_if(|_| !protocol.shows_notices) {
        reply.context.push(format!("{notice}\nThe user cannot see this, so tell them once."));
    }
    (protocol.write_reply)(&name, reply)
}
