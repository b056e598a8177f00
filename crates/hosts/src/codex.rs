//! Codex. It reads files through its shell, so few of its tools are known to be read-only.

use anyhow::Result;
use seqthink_core::dialect::Tool;
use seqthink_core::gate::Toolset;
use serde_json::{Map, Value, json};

use super::claude_code;
use super::config::file::ConfigFile;
use super::config::launch::{FOLDER_VARIABLES, variable_for};
use super::config::shell::Shell;
use super::description::{
    Argument, Check, HookFile, Host, HostConfig, OffSwitch, Protocol, path_variable,
};
use seqthink_app::settings;

pub const HOST: Host = Host {
    complete_entry: |entry| {
        forward_variables(entry);
        keep_pages_whole(entry);
    },
    tool_allowlist_key: Some("enabled_tools"),
    protocol: Some(PROTOCOL),
    check_hooks: check_trust,
    ..Host::new("codex", "Codex", configure)
};

const PROTOCOL: Protocol = Protocol {
    tools: Toolset {
        exempt: &["tool_search"],
        read_only: &[
            "list_mcp_resource_templates",
            "list_mcp_resources",
            "read_mcp_resource",
            "request_user_input",
            "view_image",
            "web_search",
        ],
    },
    subjects: &[
        ("Bash", Argument::Command("command")),
        ("apply_patch", Argument::Patch("command")),
    ],
    // Its calls name their thread. Changing their arguments would mean approving them too.
    needs_caller: false,
    shares_environment: false,
    ..claude_code::PROTOCOL
};

const TRUST_HOOKS: &str =
    "Trust the hooks with /hooks in Codex. Until then it skips them: no gate and no brief.";

const ZERODB_VARIABLES: [&str; 5] =
    ["ZERODB_API_KEY", "ZERODB_BASE_URL", "ZERODB_CONFIG_DIR", "ZERODB_EMAIL", "ZERODB_PROJECT_ID"];

/// An output limit, in tokens, that holds a full page of a chain.
const PAGE_TOKENS: u32 = 10_000;

fn configure(config: &mut HostConfig) -> Result<()> {
    let user = path_variable("CODEX_HOME").unwrap_or(config.home.join(".codex"));
    let folder = config.path(user, ".codex");
    let file = folder.join("config.toml");
    config.add_server_table(file.clone(), "mcp_servers");
    config.hooks = Some(HookFile::new(folder.join("hooks.json"), claude_code::EVENTS, Shell::Pwsh));
    config.hooks_switch = Some(OffSwitch { file, key: "features.hooks", off_value: false });
    config.advise_trusting_folder();
    config.next_steps.push(TRUST_HOOKS.into());
    Ok(())
}

/// Codex gives its hooks the user's variables, but a server only those that its entry names.
fn forward_variables(entry: &mut Map<String, Value>) {
    let others = FOLDER_VARIABLES.map(|(name, _)| name).into_iter().chain(ZERODB_VARIABLES);
    let wanted = settings::names()
        .into_iter()
        .map(|name| variable_for(&name))
        .chain(others.map(str::to_owned));
    let mut names = entry.get("env_vars").and_then(Value::as_array).cloned().unwrap_or_default();
    for name in wanted.map(Value::from) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    entry.insert("env_vars".into(), names.into());
}

/// For a model that it does not know, Codex cuts the middle out of a long result.
fn keep_pages_whole(entry: &mut Map<String, Value>) {
    let resume = ["tools", Tool::Resume.name()]
        .into_iter()
        .try_fold(entry, |table, key| table.entry(key).or_insert(json!({})).as_object_mut());
    if let Some(resume) = resume {
        resume.entry("output_token_limit").or_insert(PAGE_TOKENS.into());
    }
}

/// Codex records trust in the user's settings, under keys that start with the hooks' file. Only
/// Codex can tell whether a record still matches its hook.
fn check_trust(config: &HostConfig, user_config: &HostConfig) -> Result<Option<Check>> {
    let (Some(hooks), Some(user)) = (&config.hooks, user_config.servers.first()) else {
        return Ok(None);
    };
    let settings = ConfigFile::read(&user.file)?;
    let records = settings.table(&["hooks", "state"])?.into_iter().flatten();
    let of_this_file = records.filter(|(key, _)| key.starts_with(&*hooks.file.to_string_lossy()));
    Ok((of_this_file.count() < hooks.events.len()).then(|| Check::Note(TRUST_HOOKS.into())))
}
