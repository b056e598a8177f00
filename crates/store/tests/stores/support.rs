//! Fresh stores of each kind, and short ways to fill them.

use std::process::Command;
use std::sync::Arc;

use seqthink_core::answer::Answer;
use seqthink_core::call::Call;
use seqthink_core::context::{Context, Env, Scope};
use seqthink_core::dialect::{self, Tool};
use seqthink_core::model::{
    Body, Chain, ChainId, Entry, Finding, FindingId, FindingKind, Place, Position, Project,
    ProjectId, Step, StepNumber, Timestamp,
};
use seqthink_core::store::{Access, ChainBy, FindingsBy, NewChain, Store, Transaction};
use seqthink_core::{Engine, Request, Result};
use seqthink_store::Location;
use serde_json::Value;
use tempfile::TempDir;

/// Makes a test of each function for each store. `shared` leaves out the memory store, which
/// cannot be opened twice.
macro_rules! on_each_store {
    (shared: $($test:ident),+ $(,)?) => {
        mod sqlite {
            $(#[test] fn $test() { super::$test(&$crate::support::Site::sqlite()) })+
        }
        mod postgres {
            $(#[test] #[ignore = "run by tests/postgres/run"]
            fn $test() { super::$test(&$crate::support::Site::postgres()) })+
        }
    };
    ($($test:ident),+ $(,)?) => {
        on_each_store!(shared: $($test),+);
        mod memory {
            $(#[test] fn $test() { super::$test(&$crate::support::Site::memory()) })+
        }
    };
}
pub(crate) use on_each_store;

/// An empty store that no other test uses.
pub struct Site {
    pub location: Location,
    pub url: String,
    pub database: String,
    _folder: Option<TempDir>,
}

impl Site {
    fn at(url: String, database: String, folder: Option<TempDir>) -> Self {
        Self { location: url.parse().unwrap(), url, database, _folder: folder }
    }

    pub fn memory() -> Self {
        Self::at("memory".into(), String::new(), None)
    }

    pub fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self::at(folder.path().join("store.db").display().to_string(), String::new(), Some(folder))
    }

    pub fn postgres() -> Self {
        let database = format!("test_{}", fastrand::u64(..));
        let url = shell(r#"echo "$(postgres_database "$1")?$POSTGRES_PARAMETERS""#, &[&database]);
        Self::at(url, database, None)
    }

    pub fn open(&self) -> Box<dyn Store> {
        self.location.open().unwrap()
    }

    /// Runs SQL as PostgreSQL's superuser.
    pub fn admin(&self, sql: &str) -> String {
        shell(r#"postgres_admin -d "$1" -c "$2""#, &[&self.database, sql])
    }
}

/// Runs functions of tests/postgres/tools.sh.
pub fn shell(script: &str, arguments: &[&str]) -> String {
    assert!(std::env::var_os("POSTGRES_HOME").is_some(), "run this with tests/postgres/run");
    let output = Command::new("bash").args(["-c", script, "-"]).args(arguments).output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

pub fn write<T>(store: &mut dyn Store, job: impl FnOnce(&mut dyn Transaction) -> T) -> T {
    let mut transaction = store.begin(Access::Write).unwrap();
    let outcome = job(&mut *transaction);
    transaction.commit().unwrap();
    outcome
}

pub fn read(store: &mut dyn Store) -> Box<dyn Transaction + '_> {
    store.begin(Access::Read).unwrap()
}

pub fn create(transaction: &mut dyn Transaction, project: &str, name: &str) -> Chain {
    let (id, project) = (ChainId(fastrand::u64(..)), &Project::named(project));
    transaction.create_chain(&NewChain { id, project, name: Some(name), continues: None }).unwrap()
}

pub fn step(text: &str) -> Step {
    Step::new(StepNumber(1), text)
}

pub fn dead_end(approach: &str) -> Step {
    let (id, kind) = (FindingId::from_bits(1), FindingKind::DeadEnd);
    Step { findings: vec![Finding { id, kind, label: approach.into() }], ..step("It failed.") }
}

pub fn dead_ends_after(
    transaction: &mut dyn Transaction,
    project: &ProjectId,
    serial: u64,
) -> Vec<(u64, Place, String)> {
    let rows =
        transaction.findings(FindingsBy::DeadEndsAfter(project, serial), usize::MAX).unwrap();
    rows.into_iter().map(|row| (row.serial, row.place, row.finding.label)).collect()
}

pub fn push(transaction: &mut dyn Transaction, chain: &mut Chain, step: Step) -> Entry {
    let (position, body) = (chain.head.last.next(), Body::Step(step));
    let entry = Entry { position, at: Timestamp(1), author: "test".into(), body };
    chain.head.apply(&entry);
    transaction.append(chain, std::slice::from_ref(&entry)).unwrap();
    transaction.backdate(chain.key, chain.recency).unwrap();
    entry
}

/// A chain in the project `shop`, with a step for each text.
pub fn add_chain(store: &mut dyn Store, name: &str, texts: &[&str]) -> Chain {
    write(store, |transaction| {
        let mut chain = create(transaction, "shop", name);
        texts.iter().for_each(|text| drop(push(transaction, &mut chain, step(text))));
        chain
    })
}

/// The text of each step of a chain in `shop`, whose positions must have no gaps.
pub fn texts(store: &mut dyn Store, name: &str) -> Vec<String> {
    let (mut transaction, shop) = (read(store), Project::named("shop"));
    let Some(chain) = transaction.chain(ChainBy::Name(&shop.id, name)).unwrap() else {
        return Vec::new();
    };
    let entries = transaction.entries(chain.key, Position::FIRST..=Position(u32::MAX)).unwrap();
    assert!(entries.iter().map(|entry| entry.position.0).eq(1..=chain.head.last.0));
    entries.iter().filter_map(Entry::step).map(|step| step.text.clone()).collect()
}

pub fn request(project: &str, author: &str, tool: &str, arguments: Value) -> Request {
    let Value::Object(arguments) = arguments else { panic!("arguments are an object") };
    let call: Call = dialect::parse(Tool::named(tool).unwrap(), arguments).unwrap().call;
    let scope = Arc::new(Scope::new(Project::named(project)));
    Request {
        context: Context { scope, author: author.into(), caller: Some(author.into()), turn: None },
        call,
    }
}

/// What one process has: an engine and a connection.
pub struct Replica {
    pub store: Box<dyn Store>,
    engine: Engine,
}

impl Replica {
    pub fn new(site: &Site) -> Self {
        Self { store: site.open(), engine: Engine::default() }
    }

    pub fn run(&mut self, requests: &[Request]) -> Vec<Result<Answer>> {
        self.engine.run(&mut *self.store, &mut Dice, requests)
    }

    pub fn step(&mut self, chain: &str, text: &str) -> Result<Answer> {
        let arguments = serde_json::json!({ "chainId": chain, "thought": text });
        self.run(&[request("shop", "test", "sequentialthinking", arguments)]).remove(0)
    }
}

struct Dice;

impl Env for Dice {
    fn now(&mut self) -> Timestamp {
        Timestamp(1)
    }

    fn random(&mut self) -> u128 {
        fastrand::u128(..)
    }
}
