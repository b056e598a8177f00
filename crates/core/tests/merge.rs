//! Several people write to their own copies of the same chains, and swap exports.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::sync::Arc;

use fastrand::Rng;
use seqthink_core::call::{Call, FindingRef, RetractCall};
use seqthink_core::context::{Context, Env, Scope};
use seqthink_core::dialect::{self, Tool};
use seqthink_core::model::{Body, Chain, FindingId, Position, Project, Timestamp};
use seqthink_core::read::{self, Note, Target, Walk};
use seqthink_core::store::{Access, ChainOrder, MemoryStore, Store};
use seqthink_core::transfer::{self, Imported, Importer, Input};
use seqthink_core::{Engine, Error, Request, text};
use serde_json::{Value, json};

/// Its clock stalls and goes back.
struct Machine(Rng, i64);

impl Env for Machine {
    fn now(&mut self) -> Timestamp {
        self.1 += self.0.i64(-1..=2);
        Timestamp(self.1)
    }

    fn random(&mut self) -> u128 {
        self.0.u128(..)
    }
}

struct Party {
    store: MemoryStore,
    machine: Machine,
    scope: Arc<Scope>,
}

impl Party {
    fn new(seed: u64) -> Self {
        let (machine, scope) =
            (Machine(Rng::with_seed(seed), 1000), Scope::new(Project::named("p")));
        Self { store: MemoryStore::default(), machine, scope: scope.into() }
    }

    /// Everyone has one author's name, so that names tell no entries apart.
    fn run(&mut self, call: Call) {
        let context =
            Context { scope: self.scope.clone(), author: "agent".into(), caller: None, turn: None };
        let request = Request { context, call };
        Engine::default().run_one(&mut self.store, &mut self.machine, request).unwrap();
    }

    fn call(&mut self, tool: &str, arguments: Value) {
        let arguments = arguments.as_object().unwrap().clone();
        self.run(dialect::parse(Tool::named(tool).unwrap(), arguments).unwrap().call);
    }

    fn chains(&mut self) -> Vec<(Chain, Vec<Note>)> {
        let (transaction, mut all) = (&mut *self.store.begin(Access::Read).unwrap(), Vec::new());
        let order = ChainOrder::Created { after: None };
        read::each_chain(transaction, None, order, |transaction, chain| {
            let mut notes = Vec::new();
            Walk::new(&Target::Chain(chain.clone()), Position::FIRST).each(
                transaction,
                |note| {
                    notes.push(note);
                    Ok::<_, Error>(())
                },
            )?;
            all.push((chain, notes));
            Ok::<_, Error>(true)
        })
        .unwrap();
        all
    }

    fn export(&mut self) -> String {
        let lines = self.chains().into_iter().flat_map(|(chain, notes)| {
            let entries = notes.into_iter().map(|note| text::json(&note.entry));
            [transfer::header(&Target::Chain(chain))].into_iter().chain(entries)
        });
        lines.map(|line| line + "\n").collect()
    }

    fn import_from(&mut self, input: &mut dyn Input, pause: &dyn Fn()) -> Result<Imported, Error> {
        let (store, scope, now) = (&mut self.store, self.scope.clone(), Timestamp(self.machine.1));
        Importer { store, scope, now, unless_known: None, pause }.run(input)
    }

    fn import(&mut self, file: &str) -> Imported {
        self.import_from(&mut Cursor::new(file), &|| {}).unwrap()
    }

    /// Whether each finding is withdrawn.
    fn findings(&mut self) -> BTreeMap<FindingId, bool> {
        let notes = self.chains().into_iter().flat_map(|(_, notes)| notes);
        notes.flat_map(|it| Vec::from_iter(it.findings().map(|(it, is)| (it.id, is)))).collect()
    }

    /// A line for each entry, sorted, in which texts stand for positions.
    fn entries(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        for (chain, notes) in self.chains() {
            let text_at = |at: Position| &notes[at.0 as usize - 1].entry.step().unwrap().text;
            lines.extend(notes.iter().map(|Note { entry, .. }| match &entry.body {
                Body::Step(it) => {
                    let targets = [it.revises, it.branch_from].map(|to| to?.position.map(text_at));
                    format!("{} {} {targets:?} {:?}", chain.id, it.text, it.findings)
                }
                Body::Conclusion(it) => {
                    format!("{} {} saw {}", chain.id, it.text, it.step_count - it.unseen_steps)
                }
                Body::Retraction(it) => {
                    let (step, id) = (text_at(it.step), it.finding.id);
                    format!("retraction {} {step} {id} {} {:?}", entry.at, it.undo, it.by)
                }
                Body::Outcome(_) | Body::Upload(_) => unreachable!(),
            }));
        }
        lines.sort();
        lines
    }

    fn write_at_random(&mut self, rng: &mut Rng, text: &str) {
        let chain = rng.choice(self.chains()).unwrap().0.id.to_string();
        let (finding, label) = (rng.choice(self.findings()), rng.choice(["x", "y", "z"]));
        let mut step = json!({ "thought": text, "chainId": chain });
        match (rng.u8(..10), finding) {
            (0, _) => {
                let arguments = json!({ "conclusion": text, "chain_id": chain });
                return self.call("sequential_conclude", arguments);
            }
            (1..=4, Some((id, undo))) => {
                let call = RetractCall { finding: FindingRef::Id(id), reason: None, undo };
                return self.run(Call::Retract(call));
            }
            (5, Some((id, _))) => step["withdraws"] = json!(id),
            (6 | 7, _) => step["revisesThought"] = rng.u8(1..5).into(),
            (8, _) => {
                step["branchFromThought"] = rng.u8(1..5).into();
                step["branchId"] = json!(label);
            }
            _ => {}
        }
        for field in ["decided", "ruledOut"].into_iter().filter(|_| rng.u8(..4) == 0) {
            step[field] = json!(label);
        }
        self.call("sequentialthinking", step);
    }
}

fn swap(one: &mut Party, other: &mut Party) {
    let files = [other.export(), one.export()];
    for (party, file) in [&mut *one, &mut *other].into_iter().zip(&files) {
        party.import(file);
        let once = party.export();
        party.import(file);
        assert_eq!(party.export(), once, "a second import changes nothing");
    }
    assert_eq!(one.entries(), other.entries());
    assert_eq!(one.findings(), other.findings());
}

#[test]
fn whoever_swap_exports_end_with_the_same_entries_and_findings() {
    let (mut overruled, mut unseen) = (0, 0);
    for seed in 0..20 {
        let mut rng = Rng::with_seed(seed);
        let mut parties = [0, 1, 2].map(|_| Party::new(rng.u64(..)));
        for name in ["a", "b"] {
            let step = json!({ "thought": name, "chainId": name, "decided": name });
            parties[0].call("sequentialthinking", step);
        }
        let mut files = vec![parties[0].export()];
        parties.iter_mut().for_each(|party| drop(party.import(&files[0])));
        let mut written = BTreeSet::from_iter(parties[0].entries());
        for turn in 0..50 {
            rng.shuffle(&mut parties);
            let [one, other, _] = &mut parties;
            match rng.u8(..12) {
                0 => swap(one, other),
                1 => files.push(one.export()),
                2 => drop(one.import(rng.choice(&files).unwrap())),
                _ => {
                    let before = BTreeSet::from_iter(one.entries());
                    one.write_at_random(&mut rng, &format!("turn {turn}"));
                    written.extend(one.entries().into_iter().filter(|it| !before.contains(it)));
                }
            }
        }
        let [one, other, third] = &mut parties;
        swap(one, other);
        swap(other, third);
        swap(third, one);
        // Imports add retractions of their own, but nothing else.
        let (held, is_said) = (one.entries(), |line: &&String| !line.starts_with("retraction"));
        assert!(held.iter().filter(is_said).eq(written.iter().filter(is_said)), "seed {seed}");
        assert!(written.iter().all(|line| held.contains(line)), "seed {seed}");

        let (file, newcomer) = (one.export(), &mut Party::new(0));
        newcomer.import(&file);
        assert_eq!((newcomer.export(), newcomer.findings()), (file.clone(), one.findings()));
        overruled += file.matches("unseen_withdrawals").count();
        unseen += file.matches("unseen_steps").count();
    }
    assert!(overruled > 5 && unseen > 5, "{overruled} {unseen}");
}

/// A decision, and a chain that rules it out and goes on with steps that differ only in position.
fn long_file(steps: u32) -> String {
    let step = |position: u32, findings: Value| {
        json!({
            "position": position, "at": "2027-01-01T00:00:00Z", "author": "a", "kind": "step",
            "number": 1, "total": 1, "text": "Again.", "next_needed": true, "findings": findings,
        })
    };
    let header = |id: u8, entries| json!({ "seqthink": 2, "chain": format!("ch_{id:016}"), "entries": entries });
    let finding =
        |id: u8, kind| json!([{ "id": format!("f_{id:010}"), "kind": kind, "label": "x" }]);
    let mut lines = vec![header(1, 1), step(1, finding(1, "decision"))];
    lines.extend([header(2, steps), step(1, finding(2, "dead_end"))]);
    lines.extend((2..=steps).map(|position| step(position, json!([]))));
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// Fails near its end, once it has been rewound.
struct FailingFile<'a>(Cursor<&'a str>, bool);

impl Read for FailingFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_near_end = self.0.position() as usize + 20_000 > self.0.get_ref().len();
        if self.1 && is_near_end { Err(io::Error::other("unplugged")) } else { self.0.read(buffer) }
    }
}

impl Seek for FailingFile<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.1 = true;
        self.0.seek(to)
    }
}

#[test]
fn a_large_file_is_checked_whole_then_written_in_parts_and_a_second_run_finishes_the_job() {
    let (file, whole, broken) = (long_file(4000), &mut Party::new(0), &mut Party::new(0));
    let refused = whole.import_from(&mut Cursor::new(format!("{file}oops")), &|| {});
    assert!(matches!(refused, Err(Error::Invalid(cause)) if cause.starts_with("line 4004:")));
    assert_eq!(whole.export(), "");

    let commits = Cell::new(0);
    let imported = whole.import_from(&mut Cursor::new(&file), &|| commits.set(commits.get() + 1));
    assert!(imported.unwrap().entries == 4001 && commits.get() >= 4, "{commits:?}");
    assert!(whole.findings().into_values().eq([true, false]));

    let input = &mut BufReader::new(FailingFile(Cursor::new(&file), false));
    assert!(matches!(broken.import_from(input, &|| {}), Err(Error::Store(_))));
    let kept = broken.entries().len() as u64;
    assert!(kept > 1000 && broken.import(&file).entries == 4001 - kept);
    assert_eq!(broken.export(), whole.export());
}

#[test]
fn a_confined_caller_adds_nothing_to_another_projects_chain() {
    let party = &mut Party::new(0);
    party.import(&long_file(1));
    let before = party.export();
    party.scope = Scope { is_confined: true, ..Scope::new(Project::named("other")) }.into();
    assert_eq!(party.import(&long_file(2)), Imported { out_of_reach: 2, ..Imported::default() });
    assert_eq!(party.export(), before);
}
