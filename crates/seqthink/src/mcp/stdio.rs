//! The stdio transport: every request gets an answer, and all of them before the end.

use std::collections::HashMap;
use std::io;

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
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
    /// The size of each request that is not answered yet.
    in_flight: HashMap<RequestId, usize>,
    /// A request whose id is still in use by an earlier one.
    held: Option<(ClientJsonRpcMessage, usize)>,
    has_asked: bool,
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
            held: None,
            has_asked: false,
        };
        (transport, outbox)
    }

    async fn next_message(&mut self) -> Option<(ClientJsonRpcMessage, usize)> {
        loop {
            self.outbox.has_room().await.ok()?;
            let read = match self.lines.next().await? {
                Line::Whole(bytes) => wire::read(&bytes).map(|message| (message, bytes.len())),
                Line::TooLong(outline) => Err(wire::too_long(&outline)),
            };
            match read {
                // rmcp would end the session over an answer that nobody asked for.
                Ok((JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_), _))
                    if !self.has_asked => {}
                Ok(message) => return Some(message),
                Err(Some(refusal)) => self.outbox.push(&refusal).ok()?,
                Err(None) => {}
            }
        }
    }

    /// Stays pending while an earlier request must be answered first. rmcp drops this future and
    /// calls again after each message that it sends.
    async fn next_when_ready(&mut self) -> Option<ClientJsonRpcMessage> {
        if self.in_flight.len() >= REQUESTS_IN_FLIGHT
            || self.in_flight.values().sum::<usize>() > BYTES_IN_FLIGHT
        {
            return std::future::pending().await;
        }
        let next = match self.held.take() {
            Some(held) => Some(held),
            None => self.next_message().await,
        };
        let Some((message, size)) = next else {
            // At the end of input, rmcp would give the calls in flight only five seconds.
            return if self.in_flight.is_empty() { None } else { std::future::pending().await };
        };
        match &message {
            JsonRpcMessage::Request(request) if self.in_flight.contains_key(&request.id) => {
                self.held = Some((message, size));
                return std::future::pending().await;
            }
            JsonRpcMessage::Request(request) => _ = self.in_flight.insert(request.id.clone(), size),
            JsonRpcMessage::Notification(sent) => {
                if let ClientNotification::CancelledNotification(cancelled) = &sent.notification {
                    cancelled.params.request_id.as_ref().map(|id| self.in_flight.remove(id));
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
        match &message {
            JsonRpcMessage::Response(response) => _ = self.in_flight.remove(&response.id),
            JsonRpcMessage::Error(error) => {
                _ = error.id.as_ref().map(|id| self.in_flight.remove(id))
            }
            JsonRpcMessage::Request(_) => self.has_asked = true,
            JsonRpcMessage::Notification(_) => {}
        }
        std::future::ready(self.outbox.push(&message))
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
