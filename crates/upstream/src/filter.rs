//! Which of a server's tools may be called.
//!
//! Hosts spell these lists in many ways. An exclusion is read as widely as it could be meant, and
//! one that cannot be read stops the launch.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

const ALLOW_WORDS: [&str; 8] =
    ["", "allow", "allowed", "include", "included", "enable", "enabled", "only"];
const EXCLUDE_WORDS: [&str; 9] =
    ["exclu", "disabl", "disallow", "deny", "denied", "block", "black", "forbid", "ignore"];

#[derive(Default)]
pub struct ToolFilter {
    /// A tool must match each of these lists, which are in lower case.
    allowed: Vec<Vec<String>>,
    /// In [`bare`] form.
    excluded: Vec<String>,
}

impl ToolFilter {
    pub fn read(server: &str, entry: &Map<String, Value>) -> Result<Self> {
        let mut filter = Self::default();
        for (key, value) in entry {
            if value.is_null() || matches!(key.as_str(), "env" | "headers" | "enabled" | "disabled")
            {
                continue;
            }
            if is_exclusion(key, value) {
                for name in names(key, value)? {
                    filter.exclude(server, &name)?;
                }
            } else if is_allow_list(key) {
                let prefix = format!("{}/", server.to_lowercase());
                let own = |name: String| name.strip_prefix(&prefix).unwrap_or(&name).to_owned();
                filter.allowed.push(names(key, value)?.into_iter().map(own).collect());
            } else if bare(key).contains("tool") && (value.is_array() || value.is_object())
                || find_exclusion(value, usize::MAX).is_some()
            {
                bail!("{key:?} is not read; name tools under \"allowedTools\" or \"excludeTools\"");
            }
        }
        Ok(filter)
    }

    fn exclude(&mut self, server: &str, name: &str) -> Result<()> {
        if let Some((owner, tool)) = name.split_once('/') {
            ensure!(
                matches(&bare(owner), &bare(server)),
                "the excluded tool {name:?} is another server's; list it under that server"
            );
            self.excluded.push(bare(tool));
        }
        // Hosts also write `fs.wipe`, `fs:wipe` and `mcp__fs__wipe`, and `mcp__fs` for all tools.
        let (name, server) = (bare(name), bare(server));
        let qualified = name
            .strip_prefix(&format!("mcp{server}"))
            .map(|it| if it.is_empty() { "*" } else { it });
        self.excluded.extend(qualified.or(name.strip_prefix(&server)).map(str::to_owned));
        self.excluded.push(name);
        Ok(())
    }

    pub fn allows(&self, tool: &str) -> bool {
        let is_in = |names: &[String], tool: &str| names.iter().any(|name| matches(name, tool));
        self.allowed.iter().all(|names| is_in(names, &tool.to_lowercase()))
            && !is_in(&self.excluded, &bare(tool))
    }
}

/// The key of a list of exclusions in a value, at most `depth` objects down.
pub fn find_exclusion(value: &Value, depth: usize) -> Option<&str> {
    value.as_object().filter(|_| depth > 0)?.iter().find_map(|(key, value)| {
        let has_names = value.as_array().is_some_and(|names| !names.is_empty());
        let own = (has_names && is_exclusion(key, value)).then_some(key.as_str());
        own.or_else(|| find_exclusion(value, depth - 1))
    })
}

fn is_exclusion(key: &str, value: &Value) -> bool {
    let key = bare(key);
    // A switch such as `ignoreErrors` is about something else.
    let is_about_tools = |word: &str| {
        value.is_array() || key.contains("tool") || key.len() <= word.len() + "list".len()
    };
    EXCLUDE_WORDS.iter().any(|word| key.contains(word) && is_about_tools(word))
}

fn is_allow_list(key: &str) -> bool {
    let word = bare(key)
        .replace("whitelist", "allow")
        .replace("list", "")
        .replace("tools", "")
        .replace("tool", "");
    ALLOW_WORDS.contains(&word.as_str()) && key.contains(char::is_alphabetic)
}

/// The list's names, in lower case.
fn names(key: &str, list: &Value) -> Result<Vec<String>> {
    let wrong_type = || format!("{key:?} must be a list of tool names");
    let read = |name: &Value| {
        let name = name.as_str().with_context(wrong_type)?.trim();
        ensure!(
            name.chars().all(|it| it.is_alphanumeric() || "*_-./:@".contains(it))
                && !name.starts_with('-'),
            "{key:?} has {name:?}; give one tool's name in each item, with * for any characters"
        );
        Ok(name.to_lowercase())
    };
    list.as_array().with_context(wrong_type)?.iter().map(read).collect()
}

/// In lower case and without punctuation, so that no slip of either hides an exclusion.
fn bare(name: &str) -> String {
    name.to_lowercase().replace(|it: char| !it.is_alphanumeric() && it != '*', "")
}

/// `*` in the pattern stands for any characters.
fn matches(pattern: &str, name: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(rest) = parts.next().and_then(|first| name.strip_prefix(first)) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    let rest = parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1));
    rest.is_some_and(|rest| rest.ends_with(last))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(key: &str, value: Value) -> Result<ToolFilter> {
        ToolFilter::read("fs", &Map::from_iter([(key.to_owned(), value)]))
    }

    #[test]
    fn each_spelling_of_an_exclusion_excludes_that_tool_alone() {
        let keys = "excludeTools exclude_tools ExcludedTools exclude disabled-tools \
                    disallowedTools deny denyList blockedTools toolsBlacklist";
        let names = "wipe_all fs/wipe_all FS.wipe-all fs:wipeAll mcp__fs__wipe_all @fs/wipe_all \
                     wipe* *_all w*p*l wipe.* fs/wipe* */wipe_all";
        for key in keys.split(' ') {
            for name in names.split(' ') {
                let filter = read(key, json!([name])).unwrap();
                assert!(!filter.allows("wipe_all") && filter.allows("read"), "{key} {name}");
            }
        }
        for name in ["*", "fs/*", "mcp__fs", "mcp__fs__*"] {
            assert!(!read("deny", json!([name])).unwrap().allows("read"), "{name}");
        }
    }

    #[test]
    fn each_spelling_of_an_allow_list_allows_no_other_tool() {
        for key in ["tools", "include_tools", "AllowedTools", "allowlist", "toolWhitelist"] {
            for name in ["read", "fs/Read", "re*"] {
                let filter = read(key, json!([name])).unwrap();
                assert!(filter.allows("read") && !filter.allows("wipe"), "{key} {name}");
            }
        }
    }

    #[test]
    fn a_filter_that_cannot_be_read_is_refused() {
        for (key, value) in [
            ("excludeTools", json!("wipe")),
            ("excludeTools", json!({ "wipe": true })),
            ("excludeTools", json!(["wipe, drop"])),
            ("excludeTools", json!(["^wipe$"])),
            ("excludeTools", json!(["wip?"])),
            ("excludeTools", json!(["db/wipe"])),
            ("exludeTools", json!(["wipe"])),
            ("tools", json!(["*", "!wipe"])),
            ("tools", json!({ "wipe": false })),
            ("permissions", json!({ "deny": ["wipe"] })),
            ("Disabled", json!(true)),
        ] {
            assert!(read(key, value.clone()).is_err(), "{key} {value}");
        }
        for (key, value) in [
            ("alwaysAllow", json!(["read"])),
            ("toolTimeout", json!(60)),
            ("ignoreErrors", json!(true)),
        ] {
            assert!(read(key, value).unwrap().allows("wipe"), "{key}");
        }
    }
}
