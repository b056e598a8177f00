//! A scratch home for the real binary, and a bare MCP client.

mod client;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

pub use client::{Client, content, notices};
use tempfile::TempDir;

/// tests/windows/run gives the path as Wine spells it.
pub const BINARY: &str = match option_env!("SEQTHINK_TEST_BINARY") {
    Some(path) => path,
    None => env!("CARGO_BIN_EXE_seqthink"),
};

/// A home folder and a project folder that nothing else uses.
pub struct Sandbox {
    root: TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self { root: TempDir::new().unwrap() };
        std::fs::create_dir(sandbox.home()).unwrap();
        std::fs::create_dir(sandbox.project()).unwrap();
        sandbox
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        // Collected again, so that Windows gets its own separator.
        self.root.path().join(relative).components().collect()
    }

    pub fn home(&self) -> PathBuf {
        self.path("home")
    }

    pub fn project(&self) -> PathBuf {
        self.path("app")
    }

    pub fn store(&self) -> PathBuf {
        self.path("home/.local/share/seqthink/seqthink.db")
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// A program in the project folder, with no settings from outside the sandbox.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("HOME", self.home()).current_dir(self.project());
        if cfg!(windows) {
            // Sockets need the first, and a batch file the others.
            let system = ["SYSTEMROOT", "COMSPEC", "PATHEXT"];
            command.envs(system.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
            command.env("USERPROFILE", self.home()).env("TEMP", self.root.path());
            command.env("APPDATA", self.path("home/AppData/Roaming"));
            command.env("LOCALAPPDATA", self.path("home/AppData/Local"));
        }
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments);
        command
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        stdout_of(&mut self.command(arguments))
    }

    /// The standard error of a command that must fail.
    #[track_caller]
    pub fn fail(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(!output.status.success(), "{arguments:?} should have failed");
        String::from_utf8(output.stderr).unwrap()
    }

    /// A stdio server, past the handshake.
    pub fn server(&self, arguments: &[&str]) -> Client {
        Client::start(&mut self.command(arguments))
    }
}

#[track_caller]
pub fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Polls until there is a value. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn eventually<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = poll() {
            return value;
        }
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The text with ids, times and dates replaced by stable stand-ins, for snapshots. Ids are
/// numbered in order of appearance.
pub fn stable(text: &str) -> String {
    let shapes = [
        ("ch_xxxxxxxxxxxxxxxx", "chain"),
        ("f_xxxxxxxxxx", "finding"),
        ("xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx", "artifact"),
        ("2xxx-xx-xxTxx:xx:xx.xxxZ", "time"),
        ("2xxx-xx-xx", "date"),
    ];
    let fits = |text: &&str, shape: &str| {
        let mut pairs = text.bytes().zip(shape.bytes());
        pairs.all(
            |(byte, wanted)| if wanted == b'x' { byte.is_ascii_hexdigit() } else { byte == wanted },
        )
    };
    let mut text = text.to_owned();
    for (shape, name) in shapes {
        let mut count = 0;
        while let Some(found) = (0..text.len())
            .find_map(|at| text.get(at..at + shape.len()).filter(|it| fits(it, shape)))
        {
            count += 1;
            let is_id = matches!(name, "chain" | "finding" | "artifact");
            text = text.replace(
                found,
                &if is_id { format!("[{name}{count}]") } else { format!("[{name}]") },
            );
        }
    }
    text
}
