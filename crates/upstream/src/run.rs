//! Runs one tool call to its end: in time, tried again where that is safe, or cancelled.

use std::time::Duration;

use seqthink_core::call::ToolRequest;
use serde_json::Value;
use tokio::time::Instant;

use super::catalog::{Catalog, LIST_TOOLS};
use super::options::Limits;
use super::output::{self, Failure};

const PAUSE_PER_TRY: Duration = Duration::from_millis(100);

/// What is known of a call, even if it is cut short.
#[derive(Default)]
pub struct Run {
    pub tries: u32,
    pub is_mocked: bool,
    /// An earlier try may have reached the tool.
    has_run: bool,
    /// The try that is under way may have reached the tool.
    is_sent: bool,
}

impl Run {
    pub async fn finish(
        &mut self,
        catalog: &Catalog,
        limits: &Limits,
        request: &ToolRequest,
    ) -> Result<Vec<Value>, Failure> {
        if let Some(canned) = catalog.mocks.result(&request.tool) {
            self.is_mocked = true;
            return canned;
        }
        let asked = request.timeout_millis.map(|millis| Duration::from_millis(millis.into()));
        let limit = asked.map_or(limits.timeout, |asked| asked.min(limits.timeout));
        if request.tool == LIST_TOOLS {
            let wanted = request.parameters.get("name").and_then(Value::as_str).unwrap_or_default();
            let listing = catalog.describe(wanted, limits.output_bytes, Instant::now() + limit);
            return Ok(vec![output::text(listing.await)]);
        }
        loop {
            self.tries += 1;
            let deadline = Instant::now() + limit;
            let (failure, is_repeatable) = match catalog.find(&request.tool, deadline).await {
                Err(failure) => (failure, false),
                Ok(found) => {
                    let time = (deadline, limit);
                    match found.server.call(&found.tool, request, time, &mut self.is_sent).await {
                        Ok(content) => return Ok(content),
                        Err(failure) => (failure, found.is_repeatable),
                    }
                }
            };
            let is_safe = is_repeatable || matches!(failure, Failure::Undelivered(_));
            if !is_safe || self.tries > request.retry_count.min(limits.retries) {
                return Err(self.after_earlier_tries(failure));
            }
            (self.has_run, self.is_sent) = (self.has_run || failure.may_have_run(), false);
            tokio::time::sleep(PAUSE_PER_TRY * self.tries).await;
        }
    }

    pub fn cancelled(&self) -> Failure {
        let kind = if self.is_sent { Failure::Unanswered } else { Failure::Undelivered };
        self.after_earlier_tries(kind("The client cancelled the call.".into()))
    }

    fn after_earlier_tries(&self, failure: Failure) -> Failure {
        match failure {
            Failure::Undelivered(why) | Failure::Unknown(why) if self.has_run => {
                Failure::Unanswered(why)
            }
            failure => failure,
        }
    }
}
