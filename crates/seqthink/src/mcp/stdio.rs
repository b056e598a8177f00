//! The stdio transport: every request gets an answer, and all of them before the end.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use serde::Serialize;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;

use super::lines::{Line, Lines};
use super::wire;

/// Reading pauses past these, which keeps memory flat however much a client sends ahead.
const REQUESTS_IN_FLIGHT: usize = 256;
const BYTES_IN_FLIGHT: usize = 8 << 20;
/// Generous, because a client may write everything before it reads anything.
const UNSENT_BYTES: usize = 64 << 20;

type Input = Box<dyn AsyncRead + Send + Unpin>;
type Output = Box<dyn AsyncWrite + Send + Unpin>;

pub struct StdioTransport {
    lines: Lines<BufReader<Input>>,
    output: mpsc::UnboundedSender<Vec<u8>>,
    unsent: Arc<watch::Sender<usize>>,
    /// The size of each request that is not answered yet.
    in_flight: HashMap<RequestId, usize>,
    /// A request whose id is still in use by an earlier one.
    held: Option<(ClientJsonRpcMessage, usize)>,
    has_asked: bool,
}

impl StdioTransport {
    /// The task ends once the transport is dropped and all of its output is written.
    pub fn new() -> (Self, JoinHandle<io::Result<()>>) {
        let (input, output) = streams();
        let (sender, queue) = mpsc::unbounded_channel();
        let unsent = Arc::new(watch::Sender::new(0));
        let writer = tokio::spawn(write_all(queue, output, unsent.clone()));
        let transport = Self {
            lines: Lines::new(BufReader::with_capacity(64 << 10, input)),
            output: sender,
            unsent,
            in_flight: HashMap::new(),
            held: None,
            has_asked: false,
        };
        (transport, writer)
    }

    fn queue(&self, message: &impl Serialize) -> io::Result<()> {
        let mut line = Vec::with_capacity(512);
        serde_json::to_writer(&mut line, message)?;
        line.push(b'\n');
        self.unsent.send_modify(|bytes| *bytes += line.len());
        self.output.send(line).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    async fn next_message(&mut self) -> Option<(ClientJsonRpcMessage, usize)> {
        loop {
            if *self.unsent.borrow() > UNSENT_BYTES {
                self.unsent.subscribe().wait_for(|&bytes| bytes <= UNSENT_BYTES).await.ok()?;
            }
            let read = match self.lines.next().await? {
                Line::Whole(bytes) => wire::read(&bytes).map(|message| (message, bytes.len())),
                Line::TooLong(outline) => Err(wire::too_long(&outline)),
            };
            match read {
                // rmcp would end the session over an answer that nobody asked for.
                Ok((JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_), _))
                    if !self.has_asked => {}
                Ok(message) => return Some(message),
                Err(Some(refusal)) => self.queue(&refusal).ok()?,
                Err(None) => {}
            }
        }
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
        std::future::ready(self.queue(&message))
    }

    /// rmcp calls this afresh after each message that it sends, so waiting for an answer to go out
    /// is just waiting.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        if self.output.is_closed() {
            return None;
        }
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

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

async fn write_all(
    mut queue: mpsc::UnboundedReceiver<Vec<u8>>,
    mut output: Output,
    unsent: Arc<watch::Sender<usize>>,
) -> io::Result<()> {
    let mut lines = Vec::new();
    while queue.recv_many(&mut lines, REQUESTS_IN_FLIGHT).await > 0 {
        let bytes = std::mem::take(&mut lines).concat();
        if let Err(error) = output.write_all(&bytes).await.and(output.flush().await) {
            unsent.send_replace(0);
            return Err(error);
        }
        unsent.send_modify(|unsent| *unsent -= bytes.len());
    }
    Ok(())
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
