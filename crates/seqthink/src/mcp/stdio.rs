//! The stdio transport: every request gets an answer, and all of them before the end.

use std::collections::{HashMap, VecDeque};
use std::io;

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
    ServerResult,
};
use rmcp::transport::Transport;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, BufReader};

use super::lines::{Line, Lines};
use super::outbox::{Outbox, Output};
use super::wire;

/// Reading pauses while this much is unanswered, which keeps memory flat whatever a client sends.
const REQUESTS_IN_FLIGHT: usize = 256;
const BYTES_IN_FLIGHT: usize = 8 << 20;

type Input = Box<dyn AsyncRead + Send + Unpin>;

pub struct StdioTransport {
    lines: Lines<BufReader<Input>>,
    outbox: Outbox,
    /// Messages that wait their turn: a batch's, or a request whose id is still in use.
    unread: VecDeque<(ClientJsonRpcMessage, Origin)>,
    /// The requests that are not answered yet.
    in_flight: HashMap<RequestId, Origin>,
    allows_batches: bool,
    /// By line number.
    batches: HashMap<u64, Batch>,
    line_number: u64,
    has_asked: bool,
}

/// The line that a message came in.
#[derive(Clone, Copy)]
struct Origin {
    line: u64,
    /// The message's share of it.
    bytes: usize,
}

/// Is answered in one array, once its last request is.
#[derive(Default)]
struct Batch {
    unanswered: usize,
    answers: Vec<Value>,
}

impl StdioTransport {
    /// Drain the outbox once rmcp has dropped the transport.
    pub fn new() -> (Self, Outbox) {
        let (input, output) = streams();
        let outbox = Outbox::new(output);
        let transport = Self {
            lines: Lines::new(BufReader::with_capacity(64 << 10, input)),
            outbox: outbox.clone(),
            in_flight: HashMap::new(),
            unread: VecDeque::new(),
            allows_batches: false,
            batches: HashMap::new(),
            line_number: 0,
            has_asked: false,
        };
        (transport, outbox)
    }

    async fn next_message(&mut self) -> Option<(ClientJsonRpcMessage, Origin)> {
        while self.unread.is_empty() {
            self.outbox.has_room().await.ok()?;
            match self.lines.next().await? {
                Line::Whole(bytes) => self.read(&bytes).ok()?,
                Line::TooLong(outline) => self.take(Err(wire::too_long(&outline)), 0).ok()?,
            }
            self.line_number += 1;
        }
        self.unread.pop_front()
    }

    fn read(&mut self, bytes: &[u8]) -> io::Result<()> {
        let members = match self.allows_batches.then(|| wire::read_batch(bytes)).flatten() {
            None => return self.take(wire::read(bytes), bytes.len()),
            Some(Err(refusal)) => return self.take(Err(refusal), 0),
            Some(Ok(members)) => members,
        };
        let (line, share) = (self.line_number, bytes.len() / members.len());
        let is_due =
            |it: &&wire::Member| matches!(it, Ok(JsonRpcMessage::Request(_)) | Err(Some(_)));
        let unanswered = members.iter().filter(is_due).count();
        if unanswered > 0 {
            self.batches.insert(line, Batch { unanswered, ..Batch::default() });
        }
        members.into_iter().try_for_each(|member| self.take(member, share))
    }

    fn take(&mut self, member: wire::Member, bytes: usize) -> io::Result<()> {
        let line = self.line_number;
        match member {
            // rmcp would end the session over an answer that nobody asked for.
            Ok(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)) if !self.has_asked => {}
            Ok(message) => self.unread.push_back((message, Origin { line, bytes })),
            Err(Some(refusal)) => return self.answer(line, Some(&refusal)),
            Err(None) => {}
        }
        Ok(())
    }

    /// `None` stands for a request that was cancelled.
    fn answer(&mut self, line: u64, answer: Option<&impl serde::Serialize>) -> io::Result<()> {
        let Some(mut batch) = self.batches.remove(&line) else {
            return answer.map_or(Ok(()), |answer| self.outbox.push(answer));
        };
        batch.answers.extend(answer.map(|answer| json!(answer)));
        batch.unanswered -= 1;
        if batch.unanswered > 0 {
            self.batches.insert(line, batch);
        } else if !batch.answers.is_empty() {
            self.outbox.push(&batch.answers)?;
        }
        Ok(())
    }

    /// Stays pending while an earlier request must be answered first. rmcp drops this future and
    /// calls again after each message that it sends.
    async fn next_when_ready(&mut self) -> Option<ClientJsonRpcMessage> {
        if self.in_flight.len() >= REQUESTS_IN_FLIGHT
            || self.in_flight.values().map(|it| it.bytes).sum::<usize>() > BYTES_IN_FLIGHT
        {
            return std::future::pending().await;
        }
        let Some((message, origin)) = self.next_message().await else {
            // At the end of input, rmcp would give the calls in flight only five seconds.
            return if self.in_flight.is_empty() { None } else { std::future::pending().await };
        };
        match &message {
            JsonRpcMessage::Request(request) if self.in_flight.contains_key(&request.id) => {
                self.unread.push_front((message, origin));
                return std::future::pending().await;
            }
            JsonRpcMessage::Request(request) => {
                _ = self.in_flight.insert(request.id.clone(), origin)
            }
            JsonRpcMessage::Notification(sent) => {
                if let ClientNotification::CancelledNotification(cancelled) = &sent.notification
                    && let Some(id) = &cancelled.params.request_id
                    && let Some(origin) = self.in_flight.remove(id)
                {
                    self.answer(origin.line, None::<&Value>).ok()?;
                }
            }
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => {}
        }
        Some(message)
    }
}

impl Transport<RoleServer> for StdioTransport {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let answered = match &message {
            JsonRpcMessage::Response(response) => {
                if let ServerResult::InitializeResult(agreed) = &response.result {
                    self.allows_batches = wire::allows_batches(&agreed.protocol_version);
                }
                Some(&response.id)
            }
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            JsonRpcMessage::Request(_) => {
                self.has_asked = true;
                None
            }
            JsonRpcMessage::Notification(_) => None,
        };
        std::future::ready(match answered.and_then(|id| self.in_flight.remove(id)) {
            Some(origin) => self.answer(origin.line, Some(&message)),
            None => self.outbox.push(&message),
        })
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let outbox = self.outbox.clone();
        tokio::select! {
            biased;
            message = self.next_when_ready() => message,
            () = outbox.failed() => None,
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Pipes and sockets are polled, which about halves a round trip against blocking threads.
fn streams() -> (Input, Output) {
    #[cfg(unix)]
    if let (Some(input), Some(output)) = (socket(io::stdin()), socket(io::stdout())) {
        let polled = |socket: std::os::unix::net::UnixStream| {
            socket.set_nonblocking(true).and_then(|()| tokio::net::UnixStream::from_std(socket))
        };
        if let (Ok(input), Ok(output)) = (polled(input), polled(output)) {
            return (Box::new(input), Box::new(output));
        }
    }
    let (input, output) = rmcp::transport::io::stdio_pipes();
    (Box::new(input), Box::new(output))
}

/// Node hosts give their children socket pairs.
#[cfg(unix)]
fn socket(stream: impl std::os::fd::AsFd) -> Option<std::os::unix::net::UnixStream> {
    let socket = std::os::unix::net::UnixStream::from(stream.as_fd().try_clone_to_owned().ok()?);
    socket.local_addr().is_ok().then_some(socket)
}
