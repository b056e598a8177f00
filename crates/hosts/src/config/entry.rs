//! One server's entry in a host's settings.

use serde_json::{Map, Value, json};

use super::launch::Launch;

/// The keys in which a host writes a local server's command.
pub struct EntryFormat {
    /// The value of `type` for a local server.
    pub type_name: &'static str,
    /// Whether `type` is written even in an entry that lacks it.
    pub needs_type: bool,
    /// Whether `command` holds the arguments too, in place of `args`.
    pub is_command_a_list: bool,
    pub env_key: &'static str,
}

/// The keys that say how to reach a server, which do not carry over from a replaced one.
const CONNECTION_KEYS: &[&str] = &[
    "bearer_token_env_var",
    "cwd",
    "env_http_headers",
    "headers",
    "httpUrl",
    "http_headers",
    "oauth",
    "url",
];

impl EntryFormat {
    /// `command`, `args` and `env`.
    pub const PLAIN: Self =
        Self { type_name: "stdio", needs_type: false, is_command_a_list: false, env_key: "env" };
    /// [`Self::PLAIN`] with `"type": "stdio"`.
    pub const TYPED: Self = Self { needs_type: true, ..Self::PLAIN };

    /// The entry's command, whose program is empty for a remote server.
    pub fn read(&self, entry: &Value) -> Launch {
        let mut words = strings(&entry["command"]).chain(strings(&entry["args"]));
        let variables = entry[self.env_key].as_object().into_iter().flatten();
        let env = variables.filter_map(|(name, it)| Some((name.clone(), it.as_str()?.to_owned())));
        Launch {
            program: words.next().unwrap_or_default(),
            args: words.collect(),
            env: env.collect(),
        }
    }

    /// Keeps the entry's other keys, such as timeouts and approved tools.
    pub fn write(&self, launch: &Launch, entry: &mut Map<String, Value>) {
        if self.needs_type || entry.contains_key("type") {
            entry.insert("type".into(), self.type_name.into());
        }
        if self.is_command_a_list {
            entry.insert("command".into(), launch.words().collect());
        } else {
            entry.insert("command".into(), json!(launch.program));
            entry.insert("args".into(), json!(launch.args));
        }
        let old = entry.get(self.env_key).and_then(Value::as_object);
        let mut env = old.cloned().unwrap_or_default();
        env.retain(|name, value| launch.env.contains_key(name) || !value.is_string());
        env.extend(launch.env.iter().map(|(name, value)| (name.clone(), json!(value))));
        if !env.is_empty() {
            entry.insert(self.env_key.into(), env.into());
        } else if old.is_some_and(|old| !old.is_empty()) {
            entry.shift_remove(self.env_key);
        }
    }
}

pub fn remove_connection(entry: &mut Map<String, Value>) {
    entry.retain(|key, _| !CONNECTION_KEYS.contains(&key.as_str()));
}

/// The address of a server that the host reaches over HTTP.
pub fn url(entry: &Value) -> Option<&str> {
    ["url", "httpUrl"].into_iter().find_map(|key| entry[key].as_str())
}

pub fn is_disabled(entry: &Value) -> bool {
    entry["disabled"] == true || entry["enabled"] == false
}

/// A string, or the strings of a list.
fn strings(value: &Value) -> impl Iterator<Item = String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(str::to_owned)
}
