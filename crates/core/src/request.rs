//! A call, with who made it.

use crate::call::Call;
use crate::context::Context;

#[derive(Clone)]
pub struct Request {
    pub context: Context,
    pub call: Call,
}

impl Request {
    /// Requests with the same key share one caller's memory, so one engine must run them all.
    ///
    /// With no identity, the calls of one author on one chain stand in for a caller. That lets the
    /// loop brake work and keeps a dead end from being reported twice.
    pub fn caller_key(&self) -> Option<String> {
        let context = &self.context;
        match &context.caller {
            Some(caller) => Some(format!("{}\0{caller}", context.scope.project.id)),
            None => self.call.chain().map(|chain| stand_in(context, chain)),
        }
    }
}

pub(crate) fn stand_in(context: &Context, chain: &str) -> String {
    format!("{}\0{}\0{chain}", context.scope.project.id, context.author)
}
