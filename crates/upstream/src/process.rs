//! A server that runs as a child process, from its start to the report of how it ended.

use std::process::Stdio;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use process_wrap::tokio::ChildWrapper;
use seqthink_core::{secrets, text};
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::config::Program;
use super::group::Group;
use super::lifetime::Lifetime;
use seqthink_app::sync::lock;

/// How long a server gets to leave by itself, and again after it is asked to.
const EXIT_WAIT: Duration = Duration::from_secs(1);
const STDERR_BYTES: usize = 8 << 10;
const STDERR_LINES: usize = 6;

/// What any program needs to run. Everything else must be named in the server's `env`.
#[rustfmt::skip]
const BASIC_VARIABLES: [&str; 26] = [
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "TMPDIR", "TZ", "LANG", "LC_ALL", "LC_CTYPE",
    "APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROCESSOR_ARCHITECTURE",
    "PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE", "WINDIR",
];

#[derive(Default)]
pub struct Process {
    /// The first thing that went wrong, worded to follow the server's name.
    fault: OnceLock<String>,
    stderr: Mutex<Vec<u8>>,
    /// The last line on standard output that was no MCP message, if no answer has followed it.
    stray_line: Mutex<Option<Vec<u8>>>,
    killed: CancellationToken,
    ended: CancellationToken,
}

impl Process {
    pub fn start(
        program: &Program,
        lifetime: Lifetime,
    ) -> Result<(Arc<Self>, ChildStdin, ChildStdout), String> {
        let mut command = Command::new(&program.command);
        // Windows looks only for an `.exe`, and `npx` is a `.cmd`.
        #[cfg(windows)]
        if let Ok(found) = rmcp::transport::which_command(&program.command) {
            command = found;
        }
        let basics =
            BASIC_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.args(&program.args).env_clear().envs(basics).envs(&program.env);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(folder) = &program.cwd {
            if !folder.is_dir() {
                return Err(format!("has the cwd {}, which is no folder", folder.display()));
            }
            command.current_dir(folder);
        }
        let (group, mut child) = Group::spawn(command)
            .map_err(|cause| format!("could not be started: {}: {cause}", program.command))?;
        let streams = (child.stdin().take(), child.stdout().take(), child.stderr().take());
        let (Some(stdin), Some(stdout), Some(stderr)) = streams else {
            return Err("has no standard streams".into());
        };
        let process = Arc::new(Self::default());
        tokio::spawn(process.clone().supervise(child, group, stderr, lifetime));
        Ok((process, stdin, stdout))
    }

    pub fn is_running(&self) -> bool {
        self.fault.get().is_none()
    }

    pub fn set_stray_line(&self, line: Option<Vec<u8>>) {
        *lock(&self.stray_line) = line;
    }

    pub fn take_stray_line(&self) -> Option<String> {
        let mut line = String::from_utf8_lossy(&lock(&self.stray_line).take()?).into_owned();
        secrets::mask(&mut line);
        Some(text::line(&line, 200))
    }

    /// Ends it at once. `fault` is kept for the [`Self::exit_report`].
    pub fn kill(&self, fault: String) {
        let _ = self.fault.set(fault);
        self.killed.cancel();
    }

    /// Waits for it to end, and says why it did, with the end of its standard error.
    pub async fn exit_report(&self) -> String {
        if timeout(EXIT_WAIT, self.ended.cancelled()).await.is_err() {
            self.kill("closed its connection".into());
            let _ = timeout(EXIT_WAIT, self.ended.cancelled()).await;
        }
        let fault = self.fault.get().map_or("was stopped", String::as_str);
        let mut stderr = String::from_utf8_lossy(&lock(&self.stderr)).into_owned();
        secrets::mask(&mut stderr);
        let lines: Vec<_> = stderr.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = &lines[lines.len().saturating_sub(STDERR_LINES)..];
        let last: Vec<_> = last.iter().map(|line| text::line(line, 300)).collect();
        match last.join(" | ") {
            said if said.is_empty() => fault.to_owned(),
            said => format!("{fault}; its last words were {said:?}"),
        }
    }

    async fn supervise(
        self: Arc<Self>,
        mut child: Box<dyn ChildWrapper>,
        group: Group,
        stderr: ChildStderr,
        lifetime: Lifetime,
    ) {
        let mut listener = tokio::spawn(self.clone().keep_tail(stderr));
        let shutdown = async {
            lifetime.shutdown.cancelled().await;
            tokio::time::sleep(EXIT_WAIT).await;
            group.ask_to_end();
            tokio::time::sleep(EXIT_WAIT).await;
        };
        tokio::select! {
            Ok(status) = child.wait() => self.kill(format!("exited ({status})")),
            () = shutdown => {}
            () = self.killed.cancelled() => {}
        }
        // Also after an exit: what it started may still hold its output open.
        group.kill().await;
        let _ = Box::into_pin(child.kill()).await;
        let _ = timeout(EXIT_WAIT / 4, &mut listener).await;
        listener.abort();
        self.ended.cancel();
    }

    /// Nothing is passed on, because some hosts read any standard error as our failure.
    async fn keep_tail(self: Arc<Self>, mut stderr: ChildStderr) {
        let mut buffer = vec![0; STDERR_BYTES];
        while let Ok(length @ 1..) = stderr.read(&mut buffer).await {
            let mut tail = lock(&self.stderr);
            tail.extend(&buffer[..length]);
            let excess = tail.len().saturating_sub(STDERR_BYTES);
            tail.drain(..excess);
        }
    }
}
