//! Benchmarks that drive whole processes. Run them with `scripts/bench`; see docs/performance.md.

#![expect(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a benchmark fails by panicking"
)]

#[path = "../../tests/cli/http/agent.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod agent;
#[path = "../../tests/cli/http/replica.rs"]
mod replica;
#[path = "../../../store/tests/recall_quality/set.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod set;
#[path = "../../tests/cli/support/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the tests use the rest")]
mod support;

mod contender;
mod corpus;
mod floor;
mod hooks;
mod http;
mod measure;
mod model;
mod peers;
mod postgres;
mod quality;
mod recall;
mod recall_peer;
mod recall_sets;
mod remote;
mod scale;
mod search;
mod stalls;
mod upstream;
mod viewer;

/// The settings file, within a sandbox.
const CONFIG: &str = "home/.config/seqthink/config.toml";

const BENCHMARKS: [(&str, fn()); 13] = [
    ("peers", peers::run),
    ("recall", recall::run),
    ("quality", quality::run),
    ("stalls", stalls::run),
    ("scale", scale::run),
    ("scale-postgres", scale::run_on_postgres),
    ("search", search::run),
    ("upstream", upstream::run),
    ("hooks", hooks::run),
    ("http", http::run),
    ("remote", remote::run),
    ("viewer", viewer::run),
    ("plugin", plugin),
];

fn plugin() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/plugin/timing.py");
    let mut python = std::process::Command::new(measure::tool("extism/bin/python"));
    print!("{}", support::stdout_of(python.args(["-B", script])));
}

fn main() {
    if let Some(store) = std::env::var_os("FLOOR") {
        return floor::serve(store.as_ref());
    }
    if std::env::var_os("ECHO").is_some() {
        return floor::echo();
    }
    // `cargo test --all-targets` runs this too, but without `--bench`.
    let (flags, chosen): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|it| it.starts_with('-'));
    let names = BENCHMARKS.map(|(name, _)| name);
    assert!(chosen.iter().all(|name| names.contains(&name.as_str())), "choose from {names:?}");
    for (name, run) in BENCHMARKS {
        if flags.contains(&"--bench".into()) && (chosen.is_empty() || chosen.contains(&name.into()))
        {
            println!("\n## {name}\n");
            run();
        }
    }
}
