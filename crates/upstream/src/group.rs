//! Starts a program so that neither it nor anything that it starts outlives seqthink.

pub use platform::Group;

#[cfg(unix)]
mod platform {
    use std::io;
    use std::process::Stdio;

    use process_wrap::tokio::ChildWrapper;
    use rustix::process::{Pid, Signal, kill_process_group};
    use tokio::process::{Child, Command};

    /// Its input ends when seqthink does, even by SIGKILL, and it then ends its process group.
    const WATCHDOG: &str = "trap '' HUP INT TERM; read _; kill -TERM 0; sleep 1; kill -KILL 0";

    pub struct Group {
        id: Option<Pid>,
        /// Absent where there is no shell, as in a minimal container.
        watchdog: Option<Child>,
    }

    impl Group {
        pub fn spawn(mut command: Command) -> io::Result<(Self, Box<dyn ChildWrapper>)> {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", WATCHDOG]).env_clear().env("PATH", "/usr/bin:/bin").current_dir("/");
            shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            let watchdog = shell.process_group(0).kill_on_drop(false).spawn().ok();
            let pid = |child: &Child| Pid::from_raw(child.id()?.try_into().ok()?);
            let leader = watchdog.as_ref().and_then(pid);
            let child = command.process_group(Pid::as_raw(leader)).spawn()?;
            Ok((Self { id: leader.or(pid(&child)), watchdog }, Box::new(child)))
        }

        pub fn ask_to_end(&self) {
            self.signal(Signal::TERM);
        }

        pub async fn kill(mut self) {
            self.signal(Signal::KILL);
            if let Some(watchdog) = &mut self.watchdog {
                let _ = watchdog.wait().await;
            }
        }

        fn signal(&self, signal: Signal) {
            // The group may be empty already.
            self.id.map(|id| kill_process_group(id, signal));
        }
    }
}

#[cfg(windows)]
mod platform {
    use std::io;

    use process_wrap::tokio::{ChildWrapper, CommandWrap, JobObject, KillOnDrop};
    use tokio::process::Command;

    /// The child holds a job object, whose processes Windows ends when its last handle closes.
    pub struct Group;

    impl Group {
        pub fn spawn(command: Command) -> io::Result<(Self, Box<dyn ChildWrapper>)> {
            Ok((Self, CommandWrap::from(command).wrap(KillOnDrop).wrap(JobObject).spawn()?))
        }

        pub fn ask_to_end(&self) {}

        pub async fn kill(self) {}
    }
}
