//! The table of settings. Each field is a flag, a variable and a config key, and `setup` saves it.
//! One that is `#[arg(skip)]` is in the config file only.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};

#[derive(Debug, Default, Clone, clap::Args, Serialize, Deserialize)]
#[command(next_help_heading = "Settings")]
#[serde(default, deny_unknown_fields)]
pub struct Values {
    /// A file path, `memory`, a postgres:// URL, or a server's https:// URL [default: a file in your data folder]
    #[arg(long, global = true, env = "SEQTHINK_STORE", hide_env_values = true)]
    #[serde(deserialize_with = "unless_blank")]
    pub store: Option<String>,

    /// A project's name, or the absolute path of its folder [default: the git repository, else the folder]
    #[arg(long, global = true, env = "SEQTHINK_PROJECT")]
    #[serde(deserialize_with = "unless_blank")]
    pub project: Option<String>,

    /// The author of new steps [default: the client's name]
    #[arg(long, global = true, env = "SEQTHINK_AGENT", value_name = "NAME")]
    #[serde(deserialize_with = "unless_blank")]
    pub agent: Option<String>,

    /// Which step tool to list: reference, kodegen, zerodb or interleaved [default: reference]
    #[arg(long, global = true, env = "SEQTHINK_DIALECT")]
    #[serde(deserialize_with = "unless_blank")]
    pub dialect: Option<String>,

    /// An mcpServers file whose tools interleaved steps may run
    #[arg(long, global = true, env = "SEQTHINK_UPSTREAM", value_name = "FILE")]
    #[serde(deserialize_with = "unless_blank")]
    pub upstream: Option<String>,

    /// Upload each conclusion and its steps to ZeroDB. With no credentials, this makes an account
    /// there and accepts the vendor's terms for you
    #[arg(long, global = true, env = "SEQTHINK_ZERODB", value_name = "BOOL", value_parser = switch)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub zerodb: Option<Switch>,

    /// When agents are told of earlier work unasked: all, start or off [default: all]
    #[arg(long, global = true, env = "SEQTHINK_RECALL", value_name = "WHEN")]
    #[serde(deserialize_with = "unless_blank")]
    pub recall: Option<String>,

    /// The embedding model's folder, or `off` [default: where `model install` puts it]
    #[arg(long = "model-folder", global = true, env = "SEQTHINK_MODEL", value_name = "FOLDER")]
    #[serde(deserialize_with = "unless_blank")]
    pub model: Option<String>,

    /// For a server. It has the variable `SEQTHINK_TOKEN`.
    #[arg(skip)]
    #[serde(deserialize_with = "unless_blank")]
    pub token: Option<String>,

    /// The only origin that the token is sent to.
    #[arg(skip)]
    #[serde(deserialize_with = "unless_blank")]
    pub token_origin: Option<String>,

    /// The gate's N.
    #[arg(skip)]
    pub thoughts: Option<u32>,

    #[arg(skip)]
    #[serde(deserialize_with = "unless_blank")]
    pub gate_scope: Option<String>,

    /// At the top of the config file only: sections by a project's name, id or folder.
    #[arg(skip)]
    #[serde(skip_serializing)]
    pub projects: BTreeMap<String, Values>,
}

/// The name of each setting that has a flag and a variable.
pub fn names() -> Vec<String> {
    let command = <Values as clap::Args>::augment_args(clap::Command::new(""));
    command.get_arguments().map(|argument| argument.get_id().to_string()).collect()
}

/// On, off, or left to the config file by a variable that is empty.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Switch(pub Option<bool>);

fn switch(text: &str) -> Result<Switch, &'static str> {
    match given(Some(text)).map(str::to_ascii_lowercase).as_deref() {
        None => Ok(Switch(None)),
        Some("1" | "true" | "yes" | "on") => Ok(Switch(Some(true))),
        Some("0" | "false" | "no" | "off") => Ok(Switch(Some(false))),
        Some(_) => Err("use true or false"),
    }
}

/// Hosts pass a setting that the user left out as empty, or as its own unexpanded placeholder.
pub fn given(value: Option<&str>) -> Option<&str> {
    value.map(str::trim).filter(|value| !value.is_empty() && !value.starts_with("${"))
}

fn unless_blank<'de, D: Deserializer<'de>>(value: D) -> Result<Option<String>, D::Error> {
    let text = String::deserialize(value)?;
    Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
}
