//! The files or the plan that a call of a host's own tool is about.

use serde_json::Value;

use super::event::ToolUse;

/// How many words of a shell command are tried as paths.
const COMMAND_WORDS: usize = 64;
const COMMAND_BYTES: usize = 8 << 10;
const PATCH_HEADINGS: [&str; 3] = ["*** Update File: ", "*** Add File: ", "*** Delete File: "];

/// A tool's argument, by its name, and what it holds.
#[derive(Clone, Copy)]
pub enum Argument {
    /// A path or a list of paths.
    Read(&'static str),
    Edited(&'static str),
    /// A patch in the form of `apply_patch`.
    Patch(&'static str),
    Command(&'static str),
    Plan(&'static str),
}

#[derive(Default)]
pub struct Subject {
    pub plan: Option<String>,
    /// From the agent's folder. They may name no file.
    pub paths: Vec<String>,
    pub is_edit: bool,
}

impl Subject {
    pub fn of(tool: &ToolUse, arguments: &[(&str, Argument)]) -> Self {
        let texts = |field| {
            let value = tool.input.get(field).unwrap_or(&Value::Null);
            let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            items.iter().filter_map(Value::as_str)
        };
        let mut subject = Self::default();
        for &(_, argument) in arguments.iter().filter(|(name, _)| *name == tool.name) {
            let paths = &mut subject.paths;
            match argument {
                Argument::Read(field) | Argument::Edited(field) => {
                    paths.extend(texts(field).map(str::to_owned));
                }
                Argument::Patch(field) => paths.extend(texts(field).flat_map(patched_paths)),
                Argument::Command(field) => paths.extend(texts(field).flat_map(command_words)),
                Argument::Plan(field) => subject.plan = texts(field).next().map(str::to_owned),
            }
            subject.is_edit |= matches!(argument, Argument::Edited(_) | Argument::Patch(_));
        }
        subject
    }
}

fn patched_paths(patch: &str) -> impl Iterator<Item = String> {
    let path = |line: &str| {
        PATCH_HEADINGS.iter().find_map(|it| Some(line.strip_prefix(it)?.trim().to_owned()))
    };
    patch.lines().filter_map(path)
}

/// The shell is not known, so quoted stretches are tried whole as well as word by word.
fn command_words(command: &str) -> impl Iterator<Item = String> {
    let command = &command[..command.floor_char_boundary(COMMAND_BYTES)];
    let quoted = ['"', '\''].into_iter().flat_map(|mark| command.split(mark).skip(1).step_by(2));
    let plain = command.split(|c: char| c.is_whitespace() || "\"'`;|&<>()=".contains(c));
    let words = quoted.chain(plain).filter(|word| !word.is_empty() && !word.starts_with('-'));
    words.take(COMMAND_WORDS).map(str::to_owned)
}
