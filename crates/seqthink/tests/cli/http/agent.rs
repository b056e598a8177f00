//! A bare MCP client on one HTTP connection. It sends any header as told, and costs little CPU.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Client;

const STATELESS: &str = "2026-07-28";

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

impl Response {
    #[track_caller]
    pub fn json(&self) -> Value {
        let event = self.body.lines().find_map(|line| line.strip_prefix("data: "));
        serde_json::from_str(event.unwrap_or(&self.body)).unwrap_or_else(|_| panic!("{self:?}"))
    }

    /// The reply object, or what went wrong.
    #[track_caller]
    pub fn reply(&self) -> Result<Value, String> {
        let answer = self.json();
        match answer["error"]["message"].as_str() {
            Some(why) => Err(format!("{}: {why}", self.status)),
            None => Client::reply_in(&answer),
        }
    }
}

/// Speaks the stateless protocol, unless it has a session.
pub struct Agent {
    address: SocketAddr,
    name: String,
    pub headers: BTreeMap<&'static str, String>,
    connection: Option<BufReader<TcpStream>>,
}

impl Agent {
    pub fn new(address: SocketAddr, name: &str, token: &str) -> Self {
        let mut headers = BTreeMap::from([
            ("host", address.to_string()),
            ("accept", "application/json, text/event-stream".into()),
            ("content-type", "application/json".into()),
        ]);
        headers.extend((!token.is_empty()).then(|| ("authorization", format!("Bearer {token}"))));
        Self { address, name: name.into(), headers, connection: None }
    }

    /// Shakes hands as a client of the older protocol.
    pub fn with_session(mut self) -> Self {
        let client = json!({ "name": self.name, "version": "1" });
        let params =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        let hello = json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params });
        let response = self.post(hello.to_string());
        assert_eq!(response.status, 200, "{response:?}");
        self.headers.insert("mcp-session-id", response.headers["mcp-session-id"].clone());
        self.headers.insert("mcp-protocol-version", "2025-06-18".into());
        let ready = self.post(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        assert_eq!(ready.status, 202);
        self
    }

    /// Goes on at another replica, as a load balancer would have it.
    pub fn move_to(&mut self, address: SocketAddr) {
        self.headers.insert("host", address.to_string());
        self.address = address;
        self.reconnect();
    }

    pub fn reconnect(&mut self) {
        self.connection = None;
    }

    #[track_caller]
    pub fn step(&mut self, arguments: Value) -> Value {
        self.call("sequentialthinking", arguments).unwrap()
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value, String> {
        let response = self.request("tools/call", json!({ "name": tool, "arguments": arguments }));
        response.map_err(|cause| format!("connection: {cause}"))?.reply()
    }

    pub fn request(&mut self, method: &str, params: Value) -> io::Result<Response> {
        let body = self.message(method, params);
        self.send("POST /mcp", body.as_bytes())
    }

    /// A request's body. Also sets the headers that go with it.
    pub fn message(&mut self, method: &str, mut params: Value) -> String {
        if !self.headers.contains_key("mcp-session-id") {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": STATELESS,
                "io.modelcontextprotocol/clientInfo": { "name": self.name, "version": "1" },
                "io.modelcontextprotocol/clientCapabilities": {},
            });
            self.headers.insert("mcp-protocol-version", STATELESS.into());
            self.headers.insert("mcp-method", method.into());
            match params["name"].as_str().or(params["uri"].as_str()) {
                Some(name) => self.headers.insert("mcp-name", name.into()),
                None => self.headers.remove("mcp-name"),
            };
        }
        json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string()
    }

    #[track_caller]
    pub fn post(&mut self, body: impl AsRef<[u8]>) -> Response {
        self.send("POST /mcp", body.as_ref()).unwrap()
    }

    pub fn send(&mut self, target: &str, body: &[u8]) -> io::Result<Response> {
        let request = [self.head(target, body.len()).as_bytes(), body].concat();
        let response = self.write(&request).and_then(|()| self.read());
        // The server may close a connection whose request it refused.
        if !response.as_ref().is_ok_and(|it| it.status < 300) {
            self.connection = None;
        }
        response
    }

    pub fn head(&self, target: &str, length: usize) -> String {
        let mut head = format!("{target} HTTP/1.1\r\n");
        if !self.headers.contains_key("transfer-encoding") {
            head += &format!("content-length: {length}\r\n");
        }
        self.headers.iter().for_each(|(name, value)| head.extend([name, ": ", &**value, "\r\n"]));
        head + "\r\n"
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.connection.is_none() {
            let socket = TcpStream::connect(self.address)?;
            socket.set_nodelay(true)?;
            socket.set_read_timeout(Some(Duration::from_secs(120)))?;
            self.connection = Some(BufReader::new(socket));
        }
        self.connection.as_mut().unwrap().get_mut().write_all(bytes)
    }

    pub fn read(&mut self) -> io::Result<Response> {
        let input = self.connection.as_mut().unwrap();
        let status = line(input)?[9..12].parse().unwrap();
        let mut headers = BTreeMap::new();
        while let Some((name, value)) = line(input)?.split_once(": ") {
            headers.insert(name.to_ascii_lowercase(), value.to_owned());
        }
        let mut body =
            bytes(input, headers.get("content-length").map_or(0, |it| it.parse().unwrap()))?;
        let mut is_chunk_next = headers.contains_key("transfer-encoding");
        while is_chunk_next {
            let length = usize::from_str_radix(&line(input)?, 16).unwrap();
            body.extend(bytes(input, length)?);
            line(input)?;
            is_chunk_next = length > 0;
        }
        Ok(Response { status, headers, body: String::from_utf8(body).unwrap() })
    }
}

fn line(input: &mut impl BufRead) -> io::Result<String> {
    let mut line = String::new();
    input.read_line(&mut line)?;
    line.strip_suffix("\r\n").map(str::to_owned).ok_or(io::ErrorKind::UnexpectedEof.into())
}

fn bytes(input: &mut impl Read, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    input.read_exact(&mut bytes).map(|()| bytes)
}
