//! A hook's command as one line for a shell, and back.

use anyhow::Result;

use super::launch::Launch;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shell {
    Posix,
    GitBash,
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
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "/:._-".contains(c);
        if !word.is_empty() && word.chars().all(is_plain) {
            return Ok(word.to_owned());
        }
        Ok(match self {
            Self::Posix | Self::GitBash => shlex::try_quote(word)?.into_owned(),
            Self::Pwsh => {
                let copies = |c| if "'‘’‚‛".contains(c) { 2 } else { 1 };
                let doubled = word.chars().flat_map(|c| std::iter::repeat_n(c, copies(c)));
                format!("'{}'", doubled.collect::<String>())
            }
        })
    }

    /// The program, arguments and variables of a simple command.
    pub fn parse(self, line: &str) -> Option<Launch> {
        let words = match self {
            Self::Posix | Self::GitBash => shlex::split(line),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_windows_shell_gets_a_path_as_text() {
        let mut launch = Launch::of(r"C:\Users\O'Neil $x\seqthink.exe".into());
        launch.args = vec!["hook".into(), "codex".into()];
        for (shell, line) in [
            (Shell::GitBash, r#""C:/Users/O'Neil "'$x/seqthink.exe' hook codex"#),
            (Shell::Pwsh, "& 'C:/Users/O''Neil $x/seqthink.exe' hook codex"),
        ] {
            assert_eq!(shell.line(&launch).unwrap(), line);
            let read = shell.parse(line).unwrap();
            assert_eq!(read.program, "C:/Users/O'Neil $x/seqthink.exe");
            assert_eq!(read.args, launch.args);
        }
    }
}
