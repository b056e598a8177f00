//! Fills a store from calls or from an export. Whatever got in must come out again in every way.

use std::io;
use std::sync::Arc;

use rmcp::model::{ClientRequest, JsonRpcMessage};
use seqthink_core::context::{Context, Env, Scope};
use seqthink_core::dialect::{self, Tool};
use seqthink_core::model::{Position, Project, Timestamp};
use seqthink_core::read::{self, Target, Walk};
use seqthink_core::store::{Access, ChainOrder, MemoryStore, Store, Transaction};
use seqthink_core::transfer::{self, Importer};
use seqthink_core::{Engine, Request, brief, limits, search, text};

use seqthink::wire;
use seqthink_app::Backend;
use seqthink_app::operations::Import;
use seqthink_view::render::screen::{Options, Screen};
use seqthink_view::render::{self, adr, html, markdown, mermaid, rows};

struct Counter(u32);

impl Env for Counter {
    fn now(&mut self) -> Timestamp {
        Timestamp(self.0.into())
    }

    fn random(&mut self) -> u128 {
        self.0 += 1;
        self.0.into()
    }
}

fn scope() -> Scope {
    Scope::new(Project::named("fuzz"))
}

/// Lines of JSON-RPC, from one caller.
pub fn calls(input: &[u8]) {
    let (store, engine, env) =
        (&mut MemoryStore::default(), &mut Engine::default(), &mut Counter(0));
    let context = Context {
        scope: Arc::new(scope()),
        author: "a".into(),
        caller: Some("a".into()),
        turn: None,
    };
    for line in input.split(|&byte| byte == b'\n') {
        if let Ok(JsonRpcMessage::Request(sent)) = wire::read(line)
            && let ClientRequest::CallToolRequest(call) = sent.request
            && let Some(tool) = Tool::named(&call.params.name)
            && let Ok(parsed) = dialect::parse(tool, call.params.arguments.unwrap_or_default())
        {
            let before = exported(store);
            let request = Request { context: context.clone(), call: parsed.call };
            match engine.run_one(store, env, request) {
                Ok(answer) => {
                    let bytes = text::json(&dialect::reply(&answer, parsed.dialect)).len();
                    assert!(tool != Tool::Resume || bytes <= limits::REPLY_BYTES);
                }
                Err(_) => assert_eq!(exported(store), before),
            }
        }
    }
    check(store);
}

/// An export.
pub fn import(input: &[u8]) {
    let store = &mut MemoryStore::default();
    match import_into(store, &String::from_utf8_lossy(input)) {
        Ok(()) => check(store),
        Err(_) => assert_eq!(exported(store), ""),
    }
}

fn import_into(store: &mut dyn Store, lines: &str) -> seqthink_core::Result<()> {
    let (scope, now) = (scope().into(), Timestamp(1));
    let importer = Importer { store, scope, now, unless_known: None, pause: &|| {} };
    importer.run(&mut io::Cursor::new(lines)).map(drop)
}

fn each_chain(
    store: &mut dyn Store,
    mut visit: impl FnMut(&mut dyn Transaction, &Target) -> anyhow::Result<()>,
) {
    let (transaction, order) =
        (&mut *store.begin(Access::Read).unwrap(), ChainOrder::Created { after: None });
    read::each_chain(transaction, None, order, |transaction, chain| {
        visit(transaction, &Target::Chain(chain)).map(|()| true)
    })
    .unwrap();
}

fn exported(store: &mut dyn Store) -> String {
    let mut lines = String::new();
    each_chain(store, |transaction, target| {
        lines.extend([&transfer::header(target), "\n"]);
        Walk::new(target, Position::FIRST).each(transaction, |note| {
            lines.extend([&text::json(&note.entry), "\n"]);
            Ok(())
        })
    });
    lines
}

fn check(store: &mut dyn Store) {
    let (lines, copy, scope) = (exported(store), &mut MemoryStore::default(), &scope());
    import_into(copy, &lines).unwrap();
    assert_eq!(exported(copy), lines);
    import_into(copy, &lines).unwrap();
    assert_eq!(exported(copy), lines);
    search::search(store, None, &lines, 3).unwrap();
    let is_brief = |brief: String| brief.chars().count() <= limits::BRIEF_CHARS;
    assert!(is_brief(brief::of_project(&mut *store.begin(Access::Read).unwrap(), scope).unwrap()));
    let screen = Screen::new(&Options { width: Some(30) });
    let backend = &Backend::direct("memory".parse().unwrap());
    backend.run(Import { lines: lines.into(), unless_known: None }).unwrap();
    each_chain(store, |transaction, target| {
        assert!(is_brief(brief::of_chain(transaction, scope, target)?));
        let mut cursor = Some(1);
        while cursor.is_some() {
            cursor = seqthink_core::resume::page(transaction, scope, target, cursor)?.1;
        }
        let found = rows::find(backend, target.id())?;
        adr::write(&mut io::sink(), backend, &found, &|| {})?;
        markdown::write(&mut io::sink(), backend, target, &|| {})?;
        mermaid::write(&mut io::sink(), backend, target, &|| {})?;
        let mut page = Vec::new();
        html::write(&mut page, backend, &found, &|| {})?;
        let page = String::from_utf8(page)?;
        assert!(!page.contains("<script") && !page.contains("<img"));
        rows::all(backend, target, rows::MAX_LANES).try_for_each(|row| {
            Ok(render::text::draw(&mut io::sink(), screen, &row?, Timestamp(0))?)
        })
    });
}
