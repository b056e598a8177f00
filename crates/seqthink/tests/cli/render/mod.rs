//! `list`, `show`, `tail`, `export` and `completions`.

mod export;
pub mod fixture;
mod list;
mod show;
mod stalled;
mod tail;

use crate::support::Sandbox;

#[test]
fn completions_know_the_commands_and_their_flags() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = sandbox.run(&["completions", shell]);
        assert!(script.contains("retract") && script.contains("all-projects"), "{shell}");
    }
}

#[test]
fn a_closed_pipe_ends_each_command_quietly() {
    let sandbox = Sandbox::new();
    fixture::story().import(&sandbox);
    let formats = ["md", "adr", "mermaid", "html", "jsonl"];
    let exports = formats.map(|format| vec!["export", "story", "--format", format]);
    let others = ["list", "list --json", "show story", "show story --json", "completions zsh"];
    // Only Unix tells a program that writes nothing of a closed pipe.
    let tails = ["tail"].into_iter().chain(cfg!(unix).then_some("tail -n 0"));
    let others = others.into_iter().chain(tails).map(|it| it.split(' ').collect());
    for arguments in others.chain(exports) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command(&arguments).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments:?}: {output:?}");
    }
}

#[test]
fn no_command_lets_text_act_on_the_terminal() {
    let sandbox = Sandbox::new();
    let hostile = "a\u{1b}]0;title\u{7}b\u{9b}2Jc\u{202e}d\re";
    let step = serde_json::json!({ "text": hostile, "decided": hostile, "author": "x\u{202e}y" });
    fixture::Chain::new(1, "n\u{202e}m").step(step).conclusion(hostile, hostile).import(&sandbox);
    let formats = ["md", "adr", "mermaid", "html", "jsonl"];
    let exports = formats.map(|format| vec!["export", "ch_01", "--format", format]);
    let others = ["list", "list --json", "show ch_01", "show ch_01 --json"];
    for arguments in others.map(|it| it.split(' ').collect()).into_iter().chain(exports) {
        let printed = sandbox.run(&arguments);
        assert!(
            !printed.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}', '\r']),
            "{arguments:?}"
        );
    }
    let shown = fixture::parse(&sandbox.run(&["show", "ch_01", "--json"]));
    assert_eq!(shown["entries"][0]["text"], hostile);
}
