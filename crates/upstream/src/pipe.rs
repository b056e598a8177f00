//! The transport to a child process. rmcp's own would read a flood until the time is up.

use std::io;
use std::sync::Arc;

use rmcp::RoleClient;
use rmcp::model::{
    CallToolResult, ClientJsonRpcMessage, ClientRequest, JsonRpcMessage, RequestId,
    ServerJsonRpcMessage, ServerResult,
};
use rmcp::transport::Transport;
use seqthink_core::{dialect, text};
use serde::Deserialize;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::Mutex;

use super::options::MAX_MESSAGE_BYTES;
use super::process::Process;

/// The most lines since the last request or answer.
const MAX_UNASKED_LINES: usize = 100_000;

pub struct Pipe {
    input: Arc<Mutex<Option<ChildStdin>>>,
    output: BufReader<ChildStdout>,
    /// The part of the next line that has been read.
    line: Vec<u8>,
    process: Arc<Process>,
    /// The tool calls that have no answer yet.
    calls: Vec<RequestId>,
    /// Lines and bytes since the last request or answer.
    unasked: (usize, usize),
}

impl Pipe {
    pub fn new(input: ChildStdin, output: ChildStdout, process: Arc<Process>) -> Self {
        Self {
            input: Arc::new(Mutex::new(Some(input))),
            output: BufReader::with_capacity(64 << 10, output),
            line: Vec::new(),
            process,
            calls: Vec::new(),
            unasked: (0, 0),
        }
    }

    async fn next_message(&mut self) -> Result<Option<ServerJsonRpcMessage>, String> {
        loop {
            tokio::task::consume_budget().await;
            let room = (MAX_MESSAGE_BYTES + 1).saturating_sub(self.line.len());
            let mut output = (&mut self.output).take(room as u64);
            let read = output.read_until(b'\n', &mut self.line).await;
            let line = std::mem::take(&mut self.line);
            if read.is_err() || line.is_empty() {
                return Ok(None);
            }
            if line.len() > MAX_MESSAGE_BYTES {
                let megabytes = MAX_MESSAGE_BYTES >> 20;
                return Err(format!("flooded its output with a line over {megabytes} MiB"));
            }
            self.unasked = (self.unasked.0 + 1, self.unasked.1 + line.len());
            if let Some(message) = self.read(line) {
                return Ok(Some(message));
            }
            if self.unasked.0 > MAX_UNASKED_LINES || self.unasked.1 > MAX_MESSAGE_BYTES {
                return Err("flooded its output with lines that answer nothing".into());
            }
        }
    }

    /// `None` for a stray line, and for the notifications that nobody here listens to.
    fn read(&mut self, line: Vec<u8>) -> Option<ServerJsonRpcMessage> {
        let is_object = line.trim_ascii_end().ends_with(b"}");
        let parse = |start: usize| is_object.then(|| dialect::read_json(&line[start..]).ok())?;
        // Progress text with no line break, such as `building...`, runs into the result after it.
        let after_text =
            || parse(memchr::memchr(b'{', &line)?).filter(|it| it["result"].is_object());
        let message = parse(0).or_else(after_text).unwrap_or_default();
        let method = message["method"].as_str();
        if message.get("id").is_none() && method.is_some_and(|it| !it.ends_with("/list_changed")) {
            return None;
        }
        let read = self.tool_result(&message).or_else(|| Deserialize::deserialize(&message).ok());
        match &read {
            Some(JsonRpcMessage::Response(response)) => self.settle(Some(&response.id)),
            Some(JsonRpcMessage::Error(error)) => self.settle(error.id.as_ref()),
            None if !line.trim_ascii().is_empty() => self.process.set_stray_line(Some(line)),
            Some(JsonRpcMessage::Request(_) | JsonRpcMessage::Notification(_)) | None => {}
        }
        read
    }

    /// Typed directly, which is several times faster than trying each kind of result in turn.
    fn tool_result(&self, message: &Value) -> Option<ServerJsonRpcMessage> {
        let id =
            RequestId::deserialize(&message["id"]).ok().filter(|id| self.calls.contains(id))?;
        let result = CallToolResult::deserialize(message.get("result")?).ok()?;
        Some(ServerJsonRpcMessage::response(ServerResult::CallToolResult(result), id))
    }

    fn settle(&mut self, id: Option<&RequestId>) {
        self.calls.retain(|call| Some(call) != id);
        self.unasked = (0, 0);
        self.process.set_stray_line(None);
    }
}

impl Transport<RoleClient> for Pipe {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        match &message {
            JsonRpcMessage::Request(sent) => {
                self.unasked = (0, 0);
                if matches!(sent.request, ClientRequest::CallToolRequest(_)) {
                    self.calls.push(sent.id.clone());
                }
            }
            JsonRpcMessage::Notification(sent) => {
                if let rmcp::model::ClientNotification::CancelledNotification(it) =
                    &sent.notification
                {
                    self.calls.retain(|call| Some(call) != it.params.request_id.as_ref());
                }
            }
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => {}
        }
        let (line, input) = (text::json(&message) + "\n", self.input.clone());
        async move {
            let mut input = input.lock().await;
            let input = input.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
            input.write_all(line.as_bytes()).await.and(input.flush().await)
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.next_message().await.map_err(|fault| self.process.kill(fault)).ok()?
    }

    async fn close(&mut self) -> io::Result<()> {
        self.input.lock().await.take();
        Ok(())
    }
}
