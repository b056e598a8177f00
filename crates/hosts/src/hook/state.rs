//! What hooks remember of one agent in one conversation: three small local files, which hold none of its text.
//!
//! The files are never synced. Losing one costs a few more steps, or a brief, or a repeat.

use std::collections::BTreeSet;
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use seqthink_core::gate::Gate;
use seqthink_core::model::{Digest, FindingId, Timestamp};
use seqthink_core::recall::Told;
use seqthink_core::text;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::receipt;
use crate::description::Event;
use seqthink_app::system;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const KEPT_DAYS: u32 = 30;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct HookState {
    pub gate: Gate,
    /// The prompt that the gate is counting for.
    pub turn: Option<String>,
    /// A stop was refused, and the agent has done nothing since.
    pub is_sent_back: bool,
    /// A message for the user that waits for an event that can carry it.
    pub notice: Option<String>,
    /// A compaction took place, and the model has not had its brief.
    pub is_brief_due: bool,
    /// The hash of the last compaction's summary, to notice the next compaction.
    pub summary: Option<Digest>,
}

/// What is in the agent's context since its last compaction. It is kept apart from [`HookState`],
/// so that a gate decision costs the same however long the conversation is.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub told: Told,
    /// The findings that it wrote, or saw in a tool's reply.
    pub seen: BTreeSet<FindingId>,
    /// Hashes of the paths that it has read or edited.
    pub files: BTreeSet<i64>,
    /// When the store last failed to answer.
    pub failed_at: Timestamp,
}

/// Something that has a file of its own for each agent.
pub trait Stored: Default + Serialize + DeserializeOwned {
    const EXTENSION: &str;
}

impl Stored for HookState {
    const EXTENSION: &str = "json";
}

impl Stored for Memory {
    const EXTENSION: &str = "told";
}

/// A line of the log of chains.
#[derive(Serialize, Deserialize)]
struct Logged {
    /// The name or id that the reply gave.
    chain: String,
}

/// One agent's [`HookState`] and [`Memory`], and its log of the chains that it wrote to or resumed.
pub struct AgentFiles {
    folder: PathBuf,
    /// Identifies the agent. Ids come from the host, so they are hashed before they name a file.
    pub key: String,
}

fn key(conversation: &str, sub_agent: Option<&str>) -> String {
    Digest::of(text::json(&(conversation, sub_agent)).as_bytes()).as_str().into()
}

/// Whether hooks have told a server's caller of the chain that a notice is about. A call names its
/// caller by the key that a hook added, or by the host's id for the conversation.
pub fn was_told(caller: &str, notice: &str) -> bool {
    let Some(chain) = receipt::ids(notice, "ch_").next() else { return false };
    let added = caller.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| caller.to_owned());
    let keys = added.into_iter().chain([key(caller, None)]);
    let mut files = keys.filter_map(|key| AgentFiles::with_key(key).ok());
    files.any(|files| files.read::<Memory>().told.chains.contains(&chain))
}

impl AgentFiles {
    pub fn of(event: &Event) -> Result<Self> {
        Self::with_key(key(&event.conversation, event.sub_agent.as_deref()))
    }

    fn with_key(key: String) -> Result<Self> {
        Ok(Self { folder: system::data_folder()?.join("conversations"), key })
    }

    pub fn read<S: Stored>(&self) -> S {
        let read = || {
            let file = File::open(self.path(S::EXTENSION)).ok()?;
            file.lock_shared().ok()?;
            serde_json::from_str(&io::read_to_string(file).ok()?).ok()
        };
        read().unwrap_or_default()
    }

    /// Changes the state under a lock, since hosts run hooks in parallel. No file is made until
    /// there is something to remember, so `change` may run twice.
    pub fn update<S: Stored, T>(&self, change: impl Fn(&mut S) -> T) -> Result<T> {
        let path = self.path(S::EXTENSION);
        if !path.exists() {
            let mut state = S::default();
            let outcome = change(&mut state);
            if text::json(&state) == text::json(&S::default()) {
                return Ok(outcome);
            }
        }
        self.locked(&path, File::options().read(true).write(true), |file| {
            let mut before = Vec::new();
            file.read_to_end(&mut before)?;
            let mut state: S = serde_json::from_slice(&before).unwrap_or_default();
            let outcome = change(&mut state);
            let after = text::json(&state);
            if after.as_bytes() != before {
                file.rewind()?;
                file.write_all(after.as_bytes())?;
                file.set_len(after.len() as u64)?;
            }
            Ok(outcome)
        })
    }

    /// Logs a chain apart from the state, so that a gate decision costs the same however much was written.
    pub fn add_chain(&self, chain: String) -> Result<()> {
        // The line break goes first, so that a line cut short by a crash spoils no other.
        let line = format!("\n{}", text::json(&Logged { chain }));
        let mut options = File::options();
        let options = options.read(true).append(true);
        self.locked(&self.path("jsonl"), options, |file| file.write_all(line.as_bytes()))
    }

    pub fn chains(&self) -> Vec<String> {
        let lines = std::fs::read(self.path("jsonl")).unwrap_or_default();
        lines
            .split(|&byte| byte == b'\n')
            .filter_map(|line| Some(serde_json::from_slice::<Logged>(line).ok()?.chain))
            .collect()
    }

    /// Removes the files of conversations that have expired, looking once a day at most.
    pub fn remove_expired(&self) -> io::Result<()> {
        let age = |path: &Path| path.metadata().ok()?.modified().ok()?.elapsed().ok();
        let marker = self.folder.join("swept");
        if !self.folder.exists() || age(&marker).is_some_and(|age| age < DAY) {
            return Ok(());
        }
        system::write_atomically(&marker, b"")?;
        for entry in self.folder.read_dir()? {
            let path = entry?.path();
            if age(&path).is_some_and(|age| age > DAY * KEPT_DAYS) {
                // Another hook may be removing it too.
                let _ = std::fs::remove_file(path);
            }
        }
        Ok(())
    }

    fn path(&self, extension: &str) -> PathBuf {
        self.folder.join(&self.key).with_extension(extension)
    }

    fn locked<T>(
        &self,
        path: &Path,
        options: &mut OpenOptions,
        job: impl FnOnce(&mut File) -> io::Result<T>,
    ) -> Result<T> {
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
        let run = || {
            system::create_private_folder(&self.folder)?;
            let mut file = options.create(true).open(path)?;
            file.lock()?;
            job(&mut file)
        };
        run().with_context(|| format!("cannot write {}", path.display()))
    }
}
