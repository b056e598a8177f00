//! The sets' format. A model wrote and labelled them, without sight of the code.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Project {
    language: Option<String>,
    pub chains: Vec<Chain>,
    pub prompts: Vec<Prompt>,
    pub unrelated_prompts: Vec<String>,
    #[serde(default)]
    pub unrelated_steps: Vec<String>,
}

impl Project {
    pub fn is_english(&self) -> bool {
        self.language.as_ref().is_none_or(|it| it == "en")
    }
}

#[derive(Deserialize)]
pub struct Chain {
    pub id: String,
    pub steps: Vec<String>,
    pub dead_ends: Vec<DeadEnd>,
    pub outcomes: Vec<Decision>,
    pub questions: Vec<Question>,
}

#[derive(Deserialize)]
pub struct DeadEnd {
    pub step: usize,
    pub label: String,
    /// A later step that proposes it again, and one that does so in other words.
    pub retries: [String; 2],
}

#[derive(Deserialize)]
pub struct Decision {
    pub step: usize,
    pub label: String,
}

#[derive(Deserialize)]
pub struct Question {
    pub q: String,
    /// The steps that answer it.
    pub steps: Vec<u32>,
}

#[derive(Deserialize)]
pub struct Prompt {
    pub text: String,
    pub chain: String,
}
