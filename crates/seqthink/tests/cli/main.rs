//! Tests that run the real binary. They are one program, so that it is linked once.

#![expect(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a test fails by panicking"
)]

mod support;

mod brief;
mod chain_choice;
mod commands;
mod dialects;
mod docs;
mod durability;
mod findings;
mod hooks;
mod http;
mod index;
mod meaning;
mod model;
mod notices;
mod projects;
mod protocol;
mod read_only;
mod recall;
mod released;
mod render;
mod resume;
mod roots;
mod schemas;
mod settings;
mod setup;
mod transfer;
mod upgrade;
mod upstream;
mod viewer;
mod zerodb;
