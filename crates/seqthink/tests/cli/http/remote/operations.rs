//! One suite of operations, run on the local `Backend` and on the remote one.

use std::collections::BTreeMap;

use seqthink_app::operations::*;
use seqthink_app::{Backend, Location};
use seqthink_core::call::{Call, FindingRef, RetractCall};
use seqthink_core::dialect::{self, Dialect, Tool};
use seqthink_core::model::{
    ChainId, FindingKind, Position, Project, ProjectId, StepNumber, Upload,
};
use seqthink_core::recall::FileQuery;
use seqthink_core::{Error, Result};
use serde_json::{Value, json};

use super::url;
use crate::http::Agent;
use crate::http::replica::{Replica, token};
use crate::support::Sandbox;

/// A served store with a chain in the project `ours`, and one in `theirs`.
struct Site {
    sandbox: Sandbox,
    replica: Replica,
    ours: ChainId,
    theirs: ChainId,
}

impl Site {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        let [ours, theirs] = ["ours", "theirs"].map(|name| {
            let backend = local(&sandbox, name);
            backend.run(step(&format!("{name} apples"))).unwrap();
            let conclusion = json!({ "conclusion": name, "chain_id": format!("{name} apples") });
            backend.run(call(Tool::Conclude, conclusion)).unwrap();
            backend.run(ListChains::default()).unwrap().chains[0].id
        });
        Self { replica: Replica::start(&sandbox, &[]), sandbox, ours, theirs }
    }

    /// The local and the remote backend, each confined to `ours`.
    fn backends(&self, permission: Permission) -> [Backend; 2] {
        let flags: &[_] = match permission {
            Permission::Read => &["--read-only"],
            Permission::Write => &[],
            _ => &["--admin"],
        };
        let mut server: seqthink_app::remote::Server = url(self.replica.address).parse().unwrap();
        server.token = Some(token(&self.sandbox, "ours", flags));
        let remote = Backend::direct(Location::Remote(server));
        [local(&self.sandbox, "ours").confined(permission), remote]
    }

    fn export(&self, project: &str) -> String {
        self.sandbox.run(&["export", "--project", project])
    }
}

fn local(sandbox: &Sandbox, project: &str) -> Backend {
    let mut backend = Backend::direct(Location::Sqlite(sandbox.store()));
    backend.author = "ada".into();
    backend.in_project(Project::named(project))
}

fn call(tool: Tool, arguments: Value) -> Call {
    dialect::parse(tool, serde_json::from_value(arguments).unwrap()).unwrap().call
}

fn step(topic: &str) -> Call {
    let arguments = json!({ "thought": topic, "chainId": topic, "decided": topic, "files": ["a"] });
    call(Tool::Step(Dialect::Reference), arguments)
}

type Replies = BTreeMap<&'static str, Result<Value>>;

fn run<O: Operation>(backend: &Backend, operation: O) -> (&'static str, Result<Value>) {
    (O::NAME, backend.run(operation).map(|reply| json!(reply)))
}

/// The reply of each operation that reads one chain.
fn read_chain(backend: &Backend, chain: ChainId) -> Replies {
    let (id, end) = (chain.to_string(), Position(2));
    Replies::from([
        run(backend, call(Tool::Resume, json!({ "chain_id": id }))),
        run(backend, Find(id.clone())),
        run(backend, Brief { id: Some(id) }),
        run(backend, ReadEntries { chain, range: Position(1)..=end, as_of: end, links: Some(9) }),
        run(backend, FindStep(chain, StepNumber(1))),
        run(backend, ReadSteps { chain, positions: vec![Position(1)] }),
        run(backend, Outline(chain)),
    ])
}

/// The reply of each other operation that reads, asked about a chain and some projects.
fn read_projects(backend: &Backend, chain: ChainId, projects: &Projects) -> Replies {
    let (projects, kind) = (|| projects.clone(), FindingKind::Decision);
    let recall = Recall {
        own_chains: vec![chain.to_string()],
        wants_brief: true,
        text: Some("theirs apples".into()),
        files: vec![FileQuery::new("a".into(), "", |_| true)],
        findings_per_file: 9,
        ..Recall::default()
    };
    Replies::from([
        run(backend, Changes { projects: projects(), chain: Some(chain), since: None }),
        run(backend, ListChains { projects: projects(), ..ListChains::default() }),
        run(backend, ListFindings { projects: projects(), kind, cursor: None, withdrawn: false }),
        run(backend, Search { projects: projects(), query: "apples".into(), limit: 9 }),
        run(backend, recall),
        run(backend, ListProjects),
        run(backend, SummarizeProjects),
        run(backend, CurrentProject),
        run(backend, DescribeProject),
        run(backend, PendingUploads),
    ])
}

#[test]
fn both_give_the_same_replies() {
    let site = Site::new();
    let [local, remote] = site.backends(Permission::Read).map(|backend| {
        let mut replies = read_chain(&backend, site.ours);
        replies.extend(read_projects(&backend, site.ours, &Projects::All));
        replies
    });
    assert_eq!(local, remote);
    assert!(local.values().all(Result::is_ok) && format!("{local:?}").contains("ours apples"));
}

#[test]
fn a_token_reaches_nothing_of_another_project() {
    let site = Site::new();
    let (theirs, before) = (site.theirs, site.export("theirs"));
    for backend in site.backends(Permission::Remove) {
        for (name, reply) in read_chain(&backend, theirs) {
            assert!(matches!(reply, Err(Error::NotFound(_))), "{name}");
        }
        for projects in [Projects::All, Projects::One(ProjectId("theirs".into()))] {
            for reply in read_projects(&backend, theirs, &projects).into_values() {
                let reply = reply.unwrap().to_string();
                assert!(
                    !reply.contains("theirs") && !reply.contains(&theirs.to_string()),
                    "{reply}"
                );
            }
        }
        let finding = FindingRef::Step(theirs.to_string(), StepNumber(1));
        let upload = Upload { conclusion: Position(2), remote_id: "copy".into() };
        for (name, reply) in [
            run(&backend, Remove(theirs)),
            run(&backend, Call::Retract(RetractCall { finding, reason: None, undo: false })),
            run(&backend, Call::Upload(theirs, upload)),
            run(&backend, MergeProject(ProjectId("theirs".into()))),
            run(&backend, Index::Rebuild),
        ] {
            assert!(reply.is_err(), "{name}");
        }
    }
    assert_eq!(site.export("theirs"), before);
}

#[test]
fn writing_and_removing_each_need_their_permission() {
    for permission in [Permission::Read, Permission::Write, Permission::Remove] {
        for side in 0..2 {
            let site = Site::new();
            let (backend, before) = (&site.backends(permission)[side], site.export("ours"));
            let may_write = permission >= Permission::Write;
            assert_eq!(backend.run(CheckStore).is_ok(), may_write);
            assert_eq!(backend.run(step("pears")).is_ok(), may_write);
            let import = Import { lines: String::from("\n").into(), unless_known: None };
            assert_eq!(backend.run(import).is_ok(), may_write);
            assert_eq!(backend.run(Remove(site.ours)).is_ok(), permission == Permission::Remove);
            assert_eq!(
                backend.run(Find(site.ours.to_string())).is_ok(),
                permission != Permission::Remove
            );
            assert_eq!(site.export("ours") != before, may_write);
        }
    }
}

#[test]
fn the_server_checks_and_masks_a_call_again() {
    let site = Site::new();
    let token = token(&site.sandbox, "raw", &["--agent", "ci"]);
    let mut client = Agent::new(site.replica.address, "", &token);
    client.headers.insert("seqthink-version", "99.0.0".into());
    let mut send = |name: &str, pointer: &str, value: Value| {
        let files = json!({ "a": { "path": "a", "hash": "00" } });
        let mut request = json!({ "operation": step("pears"), "author": "boss", "files": files });
        let (parent, field) = pointer.rsplit_once('/').unwrap();
        request.pointer_mut(parent).unwrap()[field] = value;
        let body = request.to_string();
        client.send(&format!("POST /operations/{name}"), body.as_bytes()).unwrap().body
    };
    for (pointer, value, said) in [
        ("/operation/Step/text", json!(" "), "blank"),
        ("/operation/Step/text", json!("x".repeat((1 << 20) + 1)), "1 MiB"),
        ("/operation/Step/chain", json!("x".repeat(257)), "too long"),
        ("/operation/Step/number", json!(0), "start at 1"),
        ("/operation/Step/files", json!(vec!["a"; 257]), "too many"),
        ("/files/a/path", json!("../a"), "inside the project"),
        ("/operation/Step/novelty", json!(1), "upgrade the server"),
        ("/project", json!("theirs"), "unknown field project"),
    ] {
        let refused = send("Call", pointer, value);
        assert!(refused.contains(said), "{refused:.300}");
    }
    assert!(send("Novelty", "/author", json!("")).contains("upgrade the server"));
    assert_eq!(site.export("raw"), "");

    let secret = format!("ghp_{}", "a1B2".repeat(9));
    assert!(send("Call", "/operation/Step/next_step", json!(secret)).contains("redacted"));
    let export = site.export("raw");
    assert!(export.contains(r#""author":"ci""#) && !export.contains(&secret), "{export}");
}
