//! One server's entry in a host's settings.

use serde_json::{Map, Value, json};

use super::launch::Launch;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// `command`, `args` and `env`.
    Plain,
    /// The same, with `"type": "stdio"`.
    Typed,
    /// `command` as a list, and `environment`.
    Opencode,
}

/// What says where a server is, and so does not carry over from a replaced one.
const WHEREABOUTS: &[&str] = &[
    "bearer_token_env_var",
    "cwd",
    "env_http_headers",
    "headers",
    "httpUrl",
    "http_headers",
    "oauth",
    "url",
];

impl Shape {
    fn env_key(self) -> &'static str {
        if self == Self::Opencode { "environment" } else { "env" }
    }

    /// A remote server has no program.
    pub fn read(self, entry: &Value) -> Launch {
        let mut words = strings(&entry["command"]).chain(strings(&entry["args"]));
        let variables = entry[self.env_key()].as_object().into_iter().flatten();
        let env = variables.filter_map(|(name, it)| Some((name.clone(), it.as_str()?.to_owned())));
        Launch {
            program: words.next().unwrap_or_default(),
            args: words.collect(),
            env: env.collect(),
        }
    }

    /// Keeps the entry's other keys, such as timeouts and approved tools.
    pub fn write(self, launch: &Launch, entry: &mut Map<String, Value>) {
        match self {
            Self::Opencode => _ = entry.insert("type".into(), "local".into()),
            Self::Plain if !entry.contains_key("type") => {}
            Self::Plain | Self::Typed => _ = entry.insert("type".into(), "stdio".into()),
        }
        if self == Self::Opencode {
            entry.insert("command".into(), launch.words().collect());
        } else {
            entry.insert("command".into(), json!(launch.program));
            entry.insert("args".into(), json!(launch.args));
        }
        let old = entry.get(self.env_key()).and_then(Value::as_object);
        let mut env = old.cloned().unwrap_or_default();
        env.retain(|name, value| launch.env.contains_key(name) || !value.is_string());
        env.extend(launch.env.iter().map(|(name, value)| (name.clone(), json!(value))));
        if !env.is_empty() {
            entry.insert(self.env_key().into(), env.into());
        } else if old.is_some_and(|old| !old.is_empty()) {
            entry.shift_remove(self.env_key());
        }
    }
}

pub fn forget_whereabouts(entry: &mut Map<String, Value>) {
    entry.retain(|key, _| !WHEREABOUTS.contains(&key.as_str()));
}

pub fn is_disabled(entry: &Value) -> bool {
    entry["disabled"] == true || entry["enabled"] == false
}

/// A string, or the strings of a list.
fn strings(value: &Value) -> impl Iterator<Item = String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(str::to_owned)
}
