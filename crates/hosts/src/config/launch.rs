//! A command that a host runs, and how to tell whose it is.

use std::collections::BTreeMap;
use std::path::Path;

use seqthink_core::dialect::Dialect;

use seqthink_app::system;

/// The variables that move our config file and our data, with their defaults below the home.
pub const FOLDER_VARIABLES: [(&str, &str); 2] =
    [("XDG_CONFIG_HOME", ".config"), ("XDG_DATA_HOME", ".local/share")];

/// Programs and their subcommands that only start the next word.
const RUNNERS: &[&str] = &[
    "&", "bun", "bunx", "c", "cmd", "deno", "dlx", "env", "exec", "node", "npm", "npx", "pipx",
    "pnpm", "pnpx", "run", "tool", "uv", "uvx", "x", "yarn",
];

#[derive(Debug, Default, Clone, PartialEq, Eq, Hash)]
pub struct Launch {
    pub program: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
}

impl Launch {
    pub fn of(program: String) -> Self {
        Self { program, ..Self::default() }
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.program).chain(&self.args).map(String::as_str)
    }

    /// The program or package that does the work, past any runner, and its index among the words.
    fn target(&self) -> Option<(usize, &str)> {
        if matches!(stem(&self.program).as_str(), "docker" | "podman") {
            return self.words().enumerate().last();
        }
        let is_prefix = |word: &str| word.starts_with('-') || RUNNERS.contains(&&*stem(word));
        self.words().enumerate().find(|(_, word)| !is_prefix(word))
    }

    /// If this starts seqthink on this machine, the arguments that it is given.
    pub fn our_args(&self) -> Option<&[String]> {
        let (place, word) = self.target()?;
        let is_renamed = || std::env::current_exe().is_ok_and(|it| is_same_file(&it, word));
        let is_container = matches!(stem(&self.program).as_str(), "docker" | "podman");
        (!is_container && (stem(word) == "seqthink" || is_renamed()))
            .then(|| self.args.get(place..))?
    }

    /// Whether a package runner such as npx stands between the host and seqthink.
    pub fn is_through_runner(&self) -> bool {
        self.target().is_some_and(|(place, _)| place > 0)
    }

    /// If this is a sequential-thinking server whose tools we answer, its dialect. The server's
    /// name decides only where its command says nothing.
    pub fn rival_dialect(&self, server_name: &str) -> Option<Dialect> {
        let target = self.target().map(|(_, word)| word).unwrap_or_default();
        if stem(target) == "seqthink" {
            return None;
        }
        // A script's package is named by the script, or by one of the two folders above it.
        let depth = if target.ends_with("js") { 3 } else { 1 };
        let packages = target.rsplit(['/', '\\']).take(depth).map(|it| letters(&stem(it)));
        let name = packages.chain([letters(server_name)]).find(|name| {
            name.contains("sequentialthinking") || name.contains("interleavedthinking")
        })?;
        match name.trim_end_matches("js").trim_start_matches("mcpserver") {
            name if name.contains("interleaved") => Some(Dialect::Interleaved),
            name if name.contains("zerodb") => Some(Dialect::Zerodb),
            name if name.contains("kodegen") => Some(Dialect::Kodegen),
            "sequentialthinking" | "serversequentialthinking" => Some(Dialect::Reference),
            // Forks have tools of their own, which a replacement would take away.
            _ => None,
        }
    }

    /// The value of `--NAME`, which is empty for a switch.
    pub fn flag(&self, name: &str) -> Option<&str> {
        let words = self.args.get(self.flag_place(name)?)?;
        let joined = || words.first()?.split_once('=').map(|(_, value)| value);
        Some(words.get(1).map(String::as_str).or_else(joined).unwrap_or_default())
    }

    fn flag_place(&self, name: &str) -> Option<std::ops::Range<usize>> {
        let flag = format!("--{name}");
        let at = self.args.iter().position(|word| word.split('=').next() == Some(&flag))?;
        let takes_next = self.args.get(at) == Some(&flag) && name != "zerodb";
        Some(at..(at + 1 + usize::from(takes_next)).min(self.args.len()))
    }

    /// A setting, as a flag or as a variable.
    pub fn setting(&self, name: &str) -> Option<&str> {
        self.flag(name).or_else(|| self.env.get(&variable_for(name)).map(String::as_str))
    }

    /// Which of the settings that decide where steps go and what is run this command sets. A
    /// placeholder such as `${NAME}` does not count, as it passes on the user's own variable.
    pub fn sensitive_settings(&self) -> impl Iterator<Item = &'static str> {
        let is_placeholder =
            |it: &str| it.starts_with("${") && it.ends_with('}') && !it.contains(":-");
        let is_fixed = move |name: &&str| self.setting(name).is_some_and(|it| !is_placeholder(it));
        ["store", "upstream", "zerodb"].into_iter().filter(is_fixed)
    }

    pub fn set(&mut self, name: &str, value: &str) {
        if self.flag(name) != Some(value) {
            self.unset(name);
            match value.starts_with('-') {
                true => self.args.push(format!("--{name}={value}")),
                false => self.args.extend([format!("--{name}"), value.to_owned()]),
            }
        }
    }

    pub fn unset(&mut self, name: &str) {
        while let Some(place) = self.flag_place(name) {
            self.args.drain(place);
        }
        self.env.remove(&variable_for(name));
    }

    /// The project that this always works in, whatever the host's folder.
    pub fn project(&self) -> Option<&str> {
        let zerodb = self.env.get("ZERODB_PROJECT_ID").map(String::as_str);
        let is_literal = |value: &&str| !value.is_empty() && !value.contains(['$', '{']);
        self.setting("project").filter(is_literal).or(zerodb.filter(is_literal))
    }

    /// This command with the program and folder variables of `base`.
    pub fn moved_to(&self, base: &Self) -> Self {
        let mut env = self.env.clone();
        env.retain(|name, _| FOLDER_VARIABLES.iter().all(|(folder, _)| name != folder));
        env.extend(base.env.clone());
        let args = self.our_args().unwrap_or_default().to_vec();
        Self { program: base.program.clone(), args, env }
    }
}

/// The folder variables that are in force and not at their defaults. A host that strips them, or
/// that was not started from a shell, would otherwise use another config file and another store.
pub fn moved_folders() -> BTreeMap<String, String> {
    let moved = |(name, default): (&str, &str)| {
        let value = std::env::var(name).ok().filter(|it| Path::new(it).is_absolute())?;
        let is_moved = system::home_folder().ok()?.join(default) != Path::new(&value);
        (is_moved && cfg!(unix)).then(|| (name.to_owned(), value))
    };
    FOLDER_VARIABLES.into_iter().filter_map(moved).collect()
}

pub fn variable_for(setting: &str) -> String {
    format!("SEQTHINK_{}", setting.to_ascii_uppercase())
}

pub fn is_same_file(one: impl AsRef<Path>, other: impl AsRef<Path>) -> bool {
    matches!((one.as_ref().canonicalize(), other.as_ref().canonicalize()), (Ok(a), Ok(b)) if a == b)
}

/// A program's or package's name, without its folder, scope, version or Windows extension.
fn stem(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_lowercase();
    let name = name.split(['@', ':', '=']).next().unwrap_or(&name);
    name.trim_end_matches(".exe").trim_end_matches(".cmd").to_owned()
}

fn letters(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launch(line: &str) -> Launch {
        let mut words = line.split(' ').map(str::to_owned);
        Launch { program: words.next().unwrap(), args: words.collect(), ..Launch::default() }
    }

    #[test]
    fn a_rival_is_known_by_what_it_runs() {
        use Dialect::*;
        for (line, dialect) in [
            ("npx -y @modelcontextprotocol/server-sequential-thinking@latest", Some(Reference)),
            ("cmd /c npx.cmd -y @modelcontextprotocol/server-sequential-thinking", Some(Reference)),
            ("docker run --rm -i -e QUIET=1 mcp/sequentialthinking:latest", Some(Reference)),
            ("node /src/servers/src/sequentialthinking/dist/index.js", Some(Reference)),
            ("mcp-server-sequential-thinking", Some(Reference)),
            ("node /opt/mcp-sequentialthinking-tools/dist/index.js", None),
            ("uvx mcp-sequential-thinking", None),
            ("/usr/bin/kodegen-sequential-thinking", Some(Kodegen)),
            ("pnpm dlx zerodb-sequential-thinking-mcp", Some(Zerodb)),
            ("bunx @jochenyang/interleaved-thinking", Some(Interleaved)),
            ("npx -y @modelcontextprotocol/server-filesystem /work/sequential-thinking", None),
            ("/work/sequential-thinking/bin/linter", None),
            ("/work/sequential-thinking/seqthink", None),
        ] {
            assert_eq!(launch(line).rival_dialect("tools"), dialect, "{line}");
        }
    }

    #[test]
    fn our_command_is_known_behind_any_runner() {
        for line in [
            "/opt/seqthink --agent a",
            r"C:\Tools\SeqThink.exe --agent a",
            "npx -y seqthink@0.1.0 --agent a",
            "uv tool run seqthink==0.1.0 --agent a",
        ] {
            assert_eq!(launch(line).our_args().unwrap(), ["--agent", "a"], "{line}");
        }
        for line in ["/opt/seqthink/other", "logger seqthink", "docker run -i seqthink", "npx"] {
            assert_eq!(launch(line).our_args(), None, "{line}");
        }
    }
}
