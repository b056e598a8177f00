//! Reading a data folder that cannot be written, as in a sandbox.
#![cfg(unix)]

use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::{BINARY, Sandbox, stdout_of};
use crate::upgrade::old_store;

const NOBODY: u32 = 65_534;

fn set_mode(path: impl AsRef<Path>, mode: u32) {
    std::fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

/// Takes the right to write from the data folder until dropped. Files that are open stay writable.
struct ReadOnly<'a>(&'a Sandbox);

impl<'a> ReadOnly<'a> {
    fn new(sandbox: &'a Sandbox) -> Self {
        stdout_of(sandbox.program("chmod").args(["-R", "a+rX"]).arg(sandbox.path("")));
        let read_only = Self(sandbox);
        read_only.set_modes(0o555, 0o444);
        read_only
    }

    fn set_modes(&self, folder_mode: u32, file_mode: u32) {
        let folder = self.0.store().with_file_name("");
        folder.read_dir().unwrap().for_each(|file| set_mode(file.unwrap().path(), file_mode));
        set_mode(folder, folder_mode);
    }

    /// Modes do not bind root, so root runs this as another user, from where that user can reach.
    fn command(&self, arguments: &[&str]) -> Command {
        if self.0.home().metadata().unwrap().uid() != 0 {
            return self.0.command(arguments);
        }
        let binary = self.0.path("seqthink");
        if !binary.exists() && std::fs::hard_link(BINARY, &binary).is_err() {
            stdout_of(self.0.program("cp").arg(BINARY).arg(&binary));
        }
        let mut command = self.0.program(binary);
        command.args(arguments).uid(NOBODY).gid(NOBODY);
        command
    }

    fn assert_reads(&self, text: &str) {
        let run = |arguments: &[&str]| stdout_of(&mut self.command(arguments));
        assert!(run(&["list"]).contains("uploads"));
        for reader in
            [&["brief", "uploads"][..], &["show", "uploads"], &["export"], &["search", text]]
        {
            assert!(run(reader).contains(text), "{reader:?}");
        }

        let mut hook = self.command(&["hook", "claude-code"]);
        let mut hook = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let event = json!({
            "hook_event_name": "SessionStart", "source": "startup", "session_id": "s",
            "cwd": self.0.project(),
        });
        write!(hook.stdin.take().unwrap(), "{event}").unwrap();
        let context = String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap();
        assert!(context.contains("raise the nginx body limit"), "{context}");

        let removal = self.command(&["rm", "uploads", "--yes"]).output().unwrap();
        assert!(String::from_utf8(removal.stderr).unwrap().contains("read-only"));
    }
}

impl Drop for ReadOnly<'_> {
    fn drop(&mut self) {
        self.set_modes(0o755, 0o644);
    }
}

fn step(text: &str) -> serde_json::Value {
    json!({ "thought": text, "chainId": "uploads" })
}

#[test]
fn a_store_in_the_old_format_is_read() {
    ReadOnly::new(&old_store()).assert_reads("nginx");
}

#[test]
fn a_store_is_read_beside_a_writer_after_its_crash_and_once_closed() {
    let sandbox = old_store();
    let mut writer = sandbox.server(&[]);
    writer.step(step("The walrus did it."));
    let read_only = ReadOnly::new(&sandbox);
    read_only.assert_reads("walrus");
    writer.step(step("No, the penguin."));
    read_only.assert_reads("penguin");

    drop(writer);
    read_only.assert_reads("penguin");
    drop(read_only);
    std::fs::remove_file(sandbox.store().with_extension("db-shm")).unwrap();
    ReadOnly::new(&sandbox).assert_reads("penguin");

    sandbox.run(&["list"]);
    assert!(!sandbox.store().with_extension("db-wal").exists());
    ReadOnly::new(&sandbox).assert_reads("penguin");
}
