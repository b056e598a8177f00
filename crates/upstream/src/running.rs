//! The tool calls in flight, so that a step which was sent right behind one can wait for it.

use std::sync::Mutex;

use seqthink_core::answer::ToolResult;
use seqthink_core::model::{ChainId, Position};
use tokio::sync::watch;

use seqthink_app::sync::lock;

#[derive(Default)]
pub struct Running(Mutex<Vec<watch::Receiver<Progress>>>);

#[derive(Default)]
pub struct Progress {
    /// The step that made the call, once it is saved.
    pub step: Option<SavedStep>,
    /// The `toolResult` for an analysis step, once the call has ended.
    pub summary: Option<ToolResult>,
}

pub struct SavedStep {
    pub chain: ChainId,
    pub position: Position,
    pub author: String,
}

/// The calls that had not ended when a step arrived.
pub struct Earlier(Vec<watch::Receiver<Progress>>);

impl Running {
    pub fn earlier(&self) -> Earlier {
        let mut calls = lock(&self.0);
        calls.retain(|call| call.has_changed().is_ok());
        Earlier(calls.clone())
    }

    /// The call has ended when the sender is dropped.
    pub fn begin(&self) -> watch::Sender<Progress> {
        let (progress, watcher) = watch::channel(Progress::default());
        lock(&self.0).push(watcher);
        progress
    }
}

impl Earlier {
    /// Waits for the calls whose steps pass a test, and gives the summary of the last.
    pub async fn wait_for(self, is_wanted: impl Fn(&SavedStep) -> bool) -> Option<ToolResult> {
        let mut summary = None;
        for mut call in self.0 {
            let is_settled = |progress: &Progress| match &progress.step {
                Some(step) => progress.summary.is_some() || !is_wanted(step),
                None => false,
            };
            if let Ok(progress) = call.wait_for(is_settled).await
                && progress.step.as_ref().is_some_and(&is_wanted)
            {
                summary = progress.summary.clone();
            }
        }
        summary
    }
}
