//! The credentials in the file of servers. Whatever their shape, none is stored.

use std::cmp::Reverse;

use percent_encoding::percent_decode_str;
use seqthink_core::{secrets, text};
use serde_json::Value;

use super::variables::Variables;

/// The value of a name with one of these endings is a credential even if it reads as a word.
const NAME_ENDINGS: [&str; 6] = ["key", "token", "secret", "password", "authorization", "cookie"];

/// Longest first, since one may hold another.
#[derive(Default)]
pub struct Credentials(Vec<String>);

impl Credentials {
    /// Takes those of one entry, whether or not its server is used.
    pub fn add(&mut self, entry: &Value, variables: &Variables) {
        let expand = |value: &Value| variables.expand(value.as_str()?).ok();
        let tables = ["env", "headers"].into_iter().filter_map(|key| entry[key].as_object());
        let mut named: Vec<_> =
            tables.flatten().filter_map(|(name, it)| Some((name.clone(), expand(it)?))).collect();
        let urls =
            ["url", "httpUrl", "serverUrl"].into_iter().filter_map(|key| expand(&entry[key]));
        let args: Vec<_> =
            entry["args"].as_array().into_iter().flatten().filter_map(expand).collect();
        let mut lines = vec![args.join("\n")];
        let flags = args.windows(2).filter(|pair| pair[0].starts_with("--"));
        named.extend(flags.map(|pair| (pair[0].clone(), pair[1].clone())));
        for url in urls {
            named.extend(url::Url::parse(&url).iter().flat_map(|it| it.query_pairs().into_owned()));
            lines.push(url);
        }
        for (name, value) in named {
            if NAME_ENDINGS.iter().any(|ending| name.to_lowercase().ends_with(ending)) {
                self.insert(value.trim().trim_start_matches("Bearer "));
            }
            lines.push(format!("{name}={value}"));
        }
        for found in lines.iter().flat_map(|line| secrets::credentials_in(line)) {
            self.insert(found);
            self.insert(&percent_decode_str(found).decode_utf8_lossy());
        }
        self.0.sort_by(|a, b| (Reverse(a.len()), a).cmp(&(Reverse(b.len()), b)));
        self.0.dedup();
    }

    fn insert(&mut self, value: &str) {
        // A shorter one would be met by chance, in words and numbers that are no secret.
        let has = |test: fn(char) -> bool| value.contains(test);
        let shortest = if has(char::is_numeric) && has(char::is_alphabetic) { 6 } else { 8 };
        if value.len() >= shortest {
            // Arguments and results may hold JSON as text.
            let quoted = text::json(&value);
            self.0.extend([value, &quoted[1..quoted.len() - 1]].map(str::to_owned));
        }
    }

    /// Masks them in each string of a value, and says whether there were any.
    pub fn mask(&self, value: &mut Value) -> bool {
        let each = |any, value| any | self.mask(value);
        match value {
            Value::String(text) => self.0.iter().fold(false, |any, secret| {
                let is_there = text.contains(secret);
                if is_there {
                    *text = text.replace(secret, secrets::MASK);
                }
                any | is_there
            }),
            Value::Array(items) => items.iter_mut().fold(false, each),
            Value::Object(members) => members.values_mut().fold(false, each),
            Value::Null | Value::Bool(_) | Value::Number(_) => false,
        }
    }
}
