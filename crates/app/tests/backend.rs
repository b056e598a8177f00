//! Operations as a server would take them from a network: as JSON, under a token.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

use seqthink_app::Backend;
use seqthink_app::operations::*;
use seqthink_core::answer::Answer;
use seqthink_core::call::Call;
use seqthink_core::dialect::{self, Dialect, Tool};
use seqthink_core::model::{ChainId, FindingKind, Position, Project, ProjectId, StepNumber};
use seqthink_core::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

fn through_json<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

fn send<O: Operation>(backend: &Backend, operation: O) -> Result<O::Reply> {
    let reply = backend.run(through_json(&operation))?;
    let received = through_json(&reply);
    assert_eq!(json!(received), json!(reply));
    Ok(received)
}

fn call(tool: Tool, arguments: Value) -> Call {
    dialect::parse(tool, serde_json::from_value(arguments).unwrap()).unwrap().call
}

fn step(topic: &str) -> Call {
    let arguments = json!({ "thought": topic, "chainId": topic, "decided": topic, "files": ["a"] });
    call(Tool::Step(Dialect::Reference), arguments)
}

/// A token for the project `ours`, and a chain of that project and of `theirs`.
fn two_projects(permission: Permission) -> (Backend, ChainId, ChainId) {
    let store = Backend::direct("memory".parse().unwrap());
    let [ours, theirs] = ["ours", "theirs"].map(|name| {
        let backend = store.clone().in_project(Project::named(name));
        send(&backend, step(&format!("{name} apples"))).unwrap();
        let conclusion = json!({ "conclusion": name, "chain_id": format!("{name} apples") });
        send(&backend, call(Tool::Conclude, conclusion)).unwrap();
        send(&backend, ListChains::default()).unwrap().chains[0].id
    });
    (store.in_project(Project::named("ours")).confined(permission), ours, theirs)
}

/// The reply of each operation that reads, asked about a chain and some projects.
fn read_everything(backend: &Backend, chain: ChainId, projects: Projects) -> Vec<Result<Value>> {
    fn read(backend: &Backend, operation: impl Operation) -> Result<Value> {
        send(backend, operation).map(|reply| json!(reply))
    }
    let (id, projects, end) = (chain.to_string(), || projects.clone(), Position(2));
    vec![
        read(backend, call(Tool::Resume, json!({ "chain_id": id }))),
        read(backend, Find(id.clone())),
        read(backend, Brief { id: Some(id) }),
        read(backend, ReadEntries { chain, range: Position(1)..=end, as_of: end, links: Some(9) }),
        read(backend, FindStep(chain, StepNumber(1))),
        read(backend, ReadSteps { chain, positions: vec![Position(1)] }),
        read(backend, Outline(chain)),
        read(backend, Changes { projects: projects(), chain: Some(chain), since: None }),
        read(backend, Changes { projects: projects(), chain: None, since: None }),
        read(backend, ListChains { projects: projects(), ..ListChains::default() }),
        read(
            backend,
            ListFindings {
                projects: projects(),
                kind: FindingKind::Decision,
                cursor: None,
                withdrawn: false,
            },
        ),
        read(backend, Search { projects: projects(), query: "apples".into(), limit: 9 }),
        read(
            backend,
            Recall {
                own_chains: vec![chain.to_string()],
                wants_brief: true,
                text: Some("theirs apples".into()),
                files: vec![seqthink_core::recall::FileQuery::new("a".into(), "", |_| true)],
                findings_per_file: 9,
                ..Recall::default()
            },
        ),
        read(backend, ListProjects),
        read(backend, CurrentProject),
        read(backend, PendingUploads),
    ]
}

#[test]
fn a_call_is_the_same_after_it_was_sent() {
    let call = step("apples");
    assert_eq!(through_json(&call), call);
}

#[test]
fn a_token_reads_its_own_project_and_nothing_of_another() {
    let (backend, ours, theirs) = two_projects(Permission::Read);
    let own: Result<Vec<_>> = read_everything(&backend, ours, Projects::All).into_iter().collect();
    assert!(json!(own.unwrap()).to_string().contains("ours apples"));
    for projects in [Projects::All, Projects::One(ProjectId("theirs".into()))] {
        let replies = read_everything(&backend, theirs, projects);
        assert!(replies[..7].iter().all(|reply| matches!(reply, Err(Error::NotFound(_)))));
        for reply in replies[7..].iter().map(|reply| reply.as_ref().unwrap().to_string()) {
            assert!(!reply.contains("theirs") && !reply.contains(&theirs.to_string()), "{reply}");
        }
    }
}

#[test]
fn writing_and_removing_each_need_their_permission() {
    for permission in [Permission::Read, Permission::Write, Permission::Admin] {
        let (backend, ours, theirs) = two_projects(permission);
        let may_write = permission >= Permission::Write;
        assert_eq!(matches!(send(&backend, step("pears")), Ok(Answer::Step(_))), may_write);
        let import = Import { lines: String::from("\n").into(), unless_known: None };
        assert_eq!(send(&backend, import).is_ok(), may_write);
        assert!(send(&backend, Remove(theirs)).is_err());
        assert_eq!(send(&backend, Remove(ours)).is_ok(), permission == Permission::Admin);
        assert_eq!(send(&backend, Find(ours.to_string())).is_ok(), permission != Permission::Admin);
    }
}
