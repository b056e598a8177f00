//! Lines on their way to standard output. A line is written at once, and waits here only while the
//! client is not reading.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker, ready};

use serde::Serialize;
use tokio::io::AsyncWrite;

use seqthink_app::sync::lock;

/// Input pauses once this much output waits. It is large, because
/// a client may write everything before it reads anything.
const UNSENT_BYTES: usize = 64 << 20;

pub type Output = Box<dyn AsyncWrite + Send + Unpin>;

#[derive(Clone)]
pub struct Outbox(Arc<Mutex<State>>);

struct State {
    output: Output,
    unsent: VecDeque<u8>,
    failure: Option<io::ErrorKind>,
}

impl Outbox {
    pub fn new(output: Output) -> Self {
        Self(Arc::new(Mutex::new(State { output, unsent: VecDeque::new(), failure: None })))
    }

    /// What cannot be written now goes out while one of the futures below is polled.
    pub fn push(&self, message: &impl Serialize) -> io::Result<()> {
        let mut line = Vec::with_capacity(1024);
        serde_json::to_writer(&mut line, message)?;
        line.push(b'\n');
        let mut state = lock(&self.0);
        if state.unsent.is_empty() {
            state.unsent = line.into();
        } else {
            state.unsent.extend(line);
        }
        match state.poll_drain(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => outcome,
            Poll::Pending => Ok(()),
        }
    }

    /// Ends once little enough is waiting that more input may be read.
    pub async fn has_room(&self) -> io::Result<()> {
        poll_fn(|context| {
            let mut state = lock(&self.0);
            match state.poll_drain(context) {
                Poll::Pending if state.unsent.len() <= UNSENT_BYTES => Poll::Ready(Ok(())),
                outcome => outcome,
            }
        })
        .await
    }

    pub async fn drained(&self) -> io::Result<()> {
        poll_fn(|context| lock(&self.0).poll_drain(context)).await
    }

    /// Keeps writing, and ends only if that fails.
    pub async fn failed(&self) {
        poll_fn(|context| match lock(&self.0).poll_drain(context) {
            Poll::Ready(Err(_)) => Poll::Ready(()),
            _ => Poll::Pending,
        })
        .await;
    }
}

impl State {
    fn poll_drain(&mut self, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        if self.failure.is_none() {
            self.failure = ready!(self.poll_write(context)).err().map(|error| error.kind());
        }
        Poll::Ready(self.failure.map_or(Ok(()), |kind| Err(kind.into())))
    }

    fn poll_write(&mut self, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        while let (bytes @ [_, ..], _) = self.unsent.as_slices() {
            match ready!(Pin::new(&mut self.output).poll_write(context, bytes))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                written => drop(self.unsent.drain(..written)),
            }
        }
        Pin::new(&mut self.output).poll_flush(context)
    }
}
