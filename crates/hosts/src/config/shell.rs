//! A hook's command as one line for a shell, and back.

use anyhow::{Result, ensure};

use super::launch::Launch;

/// PowerShell takes each of these as a single quote.
const PWSH_QUOTES: &str = "'‘’‚‛";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shell {
    Posix,
    /// Git Bash where it is installed, and else PowerShell.
    BashOrPwsh,
    Pwsh,
}

impl Shell {
    pub fn line(self, launch: &Launch) -> Result<String> {
        let mut words: Vec<String> = launch.words().map(str::to_owned).collect();
        if self != Self::Posix {
            // Windows takes either slash, and so a plain path runs in any of its shells.
            words[0] = launch.program.replace('\\', "/");
        }
        if !launch.env.is_empty() {
            let assignments = launch.env.iter().map(|(name, value)| format!("{name}={value}"));
            words.splice(0..0, std::iter::once("env".to_owned()).chain(assignments));
        }
        let quoted = words.iter().map(|word| self.quote(word)).collect::<Result<Vec<_>>>()?;
        let line = quoted.join(" ");
        Ok(if self == Self::Pwsh && line.starts_with('\'') { format!("& {line}") } else { line })
    }

    fn quote(self, word: &str) -> Result<String> {
        if !word.is_empty() && word.chars().all(is_plain) {
            return Ok(word.to_owned());
        }
        Ok(match self {
            Self::Posix => shlex::try_quote(word)?.into_owned(),
            Self::BashOrPwsh => quote_for_both(word)?,
            Self::Pwsh => {
                let copies = |c| if PWSH_QUOTES.contains(c) { 2 } else { 1 };
                let doubled = word.chars().flat_map(|c| std::iter::repeat_n(c, copies(c)));
                format!("'{}'", doubled.collect::<String>())
            }
        })
    }

    /// The program, arguments and variables of a simple command.
    pub fn parse(self, line: &str) -> Option<Launch> {
        let words = match self {
            Self::Posix | Self::BashOrPwsh => shlex::split(line),
            Self::Pwsh => shlex::split(&line.replace('\\', "/").replace("''", r"'\''")),
        };
        let mut words = words?.into_iter().skip_while(|word| word == "env" || word == "&");
        let mut launch = Launch::default();
        launch.program = loop {
            let word = words.next()?;
            let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            match word.split_once('=').filter(|(name, _)| is_name(name)) {
                Some((name, value)) => launch.env.insert(name.into(), value.into()),
                None => break word,
            };
        };
        launch.args = words.collect();
        Some(launch)
    }
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || "/:._-".contains(c)
}

/// PowerShell joins quoted parts into one word, and runs that word, only if it starts unquoted.
fn quote_for_both(word: &str) -> Result<String> {
    let is_quote = |c| PWSH_QUOTES.contains(c);
    let (start, rest) = word.split_at(word.find(|c| !is_plain(c)).unwrap_or_default());
    ensure!(
        !(word.is_empty() || start.is_empty() && rest.contains(is_quote)),
        "cannot quote {word:?} for a hook"
    );
    let rest: Vec<char> = rest.chars().collect();
    let parts = rest.chunk_by(|&a, &b| is_quote(a) == is_quote(b)).map(|part| {
        let mark = if is_quote(part[0]) { '"' } else { '\'' };
        format!("{mark}{}{mark}", String::from_iter(part))
    });
    Ok(std::iter::once(start.to_owned()).chain(parts).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_windows_shell_gets_a_path_as_text() {
        let mut launch = Launch::of(r"C:\Users\O'Neil $x\seqthink.exe".into());
        launch.args = vec!["hook".into(), "codex".into()];
        for (shell, line) in [
            (Shell::BashOrPwsh, r#"C:/Users/O"'"'Neil $x/seqthink.exe' hook codex"#),
            (Shell::Pwsh, "& 'C:/Users/O''Neil $x/seqthink.exe' hook codex"),
        ] {
            assert_eq!(shell.line(&launch).unwrap(), line);
            let read = shell.parse(line).unwrap();
            assert_eq!(read.program, "C:/Users/O'Neil $x/seqthink.exe");
            assert_eq!(read.args, launch.args);
        }
    }

    #[test]
    #[ignore = "needs pwsh: scripts/test-all hosts"]
    fn the_real_shells_run_a_program_in_any_folder() {
        let top = tempfile::tempdir().unwrap();
        for name in ["Zoë Müller", "O'Neil $x ’s (接続) `a&b; “c”"] {
            let program = top.path().join(name).join("printf");
            std::fs::create_dir(top.path().join(name)).unwrap();
            std::fs::copy("/usr/bin/printf", &program).unwrap();
            let mut launch = Launch::of(program.display().to_string());
            launch.args = vec!["[%s]".into(), name.into(), "é x".into()];
            for (shell, runner) in
                [(Shell::BashOrPwsh, "bash"), (Shell::BashOrPwsh, "pwsh"), (Shell::Pwsh, "pwsh")]
            {
                let line = shell.line(&launch).unwrap();
                let mut command = std::process::Command::new(runner);
                let output = command.env("HOME", top.path()).args(["-c", &line]).output().unwrap();
                let printed = String::from_utf8_lossy(&output.stdout);
                assert_eq!(printed, format!("[{name}][é x]"), "{runner}: {line}: {output:?}");
            }
        }
    }
}
