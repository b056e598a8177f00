//! What crosses the network. An operation is a `POST` of a [`Request`] to [`PATH`] and its name, and
//! is answered with a [`Response`]. A request that reaches no operation gets an HTTP error.

use std::cmp::Ordering;
use std::time::Duration;

use seqthink_core::context::Turn;
use seqthink_core::limits::MESSAGE_BYTES;
use serde::{Deserialize, Serialize};

use super::files::Hashes;

pub const PATH: &str = "/operations/";
/// In requests and in responses: the sender's version.
pub const VERSION_HEADER: &str = "seqthink-version";
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// It names no project, which is the token's to choose.
#[derive(Serialize, Deserialize)]
pub struct Request<O> {
    pub operation: O,
    #[serde(default)]
    pub author: String,
    pub caller: Option<String>,
    pub turn: Option<Turn>,
    /// Absent where the client has no folder.
    pub files: Option<Hashes>,
}

#[derive(Serialize, Deserialize)]
pub enum Response<T> {
    Reply(T),
    /// The reply depends on these files. Send the request again with their hashes.
    NeedsFiles(Vec<String>),
    Invalid(String),
    NotFound(String),
    Failed(String),
}

/// How large a request may be, and how long the server may work on it.
pub struct Limits {
    pub bytes: usize,
    pub time: Duration,
}

impl Limits {
    pub fn of(operation: &str) -> Self {
        match operation {
            "Import" => Self { bytes: 64 << 20, time: Duration::from_secs(600) },
            _ => Self { bytes: MESSAGE_BYTES, time: Duration::from_secs(40) },
        }
    }
}

/// What to do when one side cannot read what the other sent.
pub fn upgrade_advice(client: &str, server: &str) -> String {
    let numbers = |version: &str| -> Vec<u64> {
        version.split('.').map_while(|part| part.parse().ok()).collect()
    };
    let (client, server) = (text_of(client), text_of(server));
    let versions = format!("The server is seqthink {server}, and the client is {client}");
    match numbers(&client).cmp(&numbers(&server)) {
        Ordering::Less => format!("{versions}: upgrade seqthink on this machine."),
        Ordering::Greater => format!("{versions}: upgrade the server."),
        Ordering::Equal => format!("{versions}: run the same build on both."),
    }
}

fn text_of(version: &str) -> String {
    seqthink_core::text::line(version, 40)
}
