//! The wire: every tool's fields in, through one parser, and its reply out.

mod fields;
mod json;
mod markup;
mod parse;
mod reply;
mod schema;

use std::str::FromStr;

pub use json::{arguments, read_json};
pub use parse::{CALLER_FIELD, Parsed, parse};
pub use reply::{reply, search_hit};
pub use schema::{INSTRUCTIONS, ToolSpec, tools};

/// The step tool of one of the systems that seqthink replaces.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Reference,
    Kodegen,
    Zerodb,
    Interleaved,
}

impl Dialect {
    pub const ALL: [Self; 4] = [Self::Reference, Self::Kodegen, Self::Zerodb, Self::Interleaved];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Reference => "reference",
            Self::Kodegen => "kodegen",
            Self::Zerodb => "zerodb",
            Self::Interleaved => "interleaved",
        }
    }
}

impl FromStr for Dialect {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let known = Self::ALL.into_iter().find(|dialect| dialect.name() == text);
        known.ok_or_else(|| format!("a dialect is one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Step(Dialect),
    Conclude,
    Resume,
    Search,
}

impl Tool {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Step(Dialect::Reference) => "sequentialthinking",
            Self::Step(Dialect::Kodegen) => "sequential_thinking",
            Self::Step(Dialect::Zerodb) => "sequential_think",
            Self::Step(Dialect::Interleaved) => "interleaved-thinking",
            Self::Conclude => "sequential_conclude",
            Self::Resume => "sequential_resume",
            Self::Search => "sequential_search",
        }
    }

    /// Every tool that is accepted, whichever are listed.
    pub fn all() -> impl Iterator<Item = Self> {
        Dialect::ALL.map(Self::Step).into_iter().chain([Self::Conclude, Self::Resume, Self::Search])
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|tool| tool.name() == name)
    }
}
