//! Random writes, rollbacks and removals, after which every read must agree with plain lists.

use std::cmp::Reverse;

use fastrand::Rng;
use seqthink_core::model::{
    ArtifactId, Body, Chain, ChainId, ChainKey, Conclusion, Entry, FileRef, Finding, FindingId,
    FindingKind, Mark, MarkKind, Outcome, Pointer, Position, Project, Retraction, Step, StepNumber,
    Timestamp, Upload,
};
use seqthink_core::store::{
    Access, ChainBy, ChainOrder, ChainQuery, FileKey, FindingRow, FindingsBy, MarkBy, NewChain,
    StatusChange, Transaction,
};

use crate::support::{Site, on_each_store, read};

on_each_store!(every_read_agrees_with_what_was_written);

const PROJECTS: [&str; 3] = ["Zoo", "shop", "é"];
const LABELS: [&str; 6] = ["a.rs", "A.rs", "a.rs ", "b.rs", "%", "計画"];
const NAMES: [&str; 6] = ["a", "A", "a ", "b", "%", "計画"];
const KINDS: [MarkKind; 6] = {
    use MarkKind::*;
    [Files, Revision, Outcome, Artifact, Upload, WantsUpload]
};

fn every_read_agrees_with_what_was_written(site: &Site) {
    let (mut store, rng, mut model) = (site.open(), &mut Rng::with_seed(8), Model::default());
    let mut last_key = ChainKey(0);
    for round in 0..60 {
        let (mut transaction, mut draft) = (store.begin(Access::Write).unwrap(), model.clone());
        if rng.bool() {
            let some = draft.logs.iter().filter_map(|(chain, _)| rng.bool().then_some(chain));
            let ways: Vec<_> = some.flat_map(|chain| ways_to(chain).pop()).collect();
            transaction.reserve(&ways).unwrap();
        }
        for _ in 0..rng.usize(1..6) {
            draft.change(&mut *transaction, rng);
        }
        if rng.u8(..3) == 0 {
            draft.check(&mut *transaction, rng);
        }
        if rng.u8(..4) == 0 {
            drop(transaction);
        } else {
            transaction.commit().unwrap();
            for (chain, _) in &draft.logs[model.logs.len()..] {
                assert!(std::mem::replace(&mut last_key, chain.key) < chain.key);
            }
            model = draft;
        }
        if round % 10 == 9 {
            let index =
                if rng.bool() { model.logs.len() - 1 } else { rng.usize(..model.logs.len()) };
            let (removed, _) = model.logs.remove(index);
            model.findings.retain(|(_, row)| row.place.chain != removed.key);
            store.remove_chain(removed.key).unwrap();
            let mut reading = read(&mut *store);
            for by in ways_to(&removed) {
                assert_eq!(reading.chain(by).unwrap(), None);
            }
            assert_eq!(reading.entry(removed.place(Position::FIRST)).unwrap(), None);
        }
        model.check(&mut *read(&mut *store), rng);
    }
    assert!(KINDS.iter().all(|&kind| !model.marks(kind).is_empty()));
}

fn ways_to(chain: &Chain) -> Vec<ChainBy<'_>> {
    let name = chain.name.as_deref().map(|name| ChainBy::Name(&chain.project, name));
    let mut ways: Vec<_> =
        [ChainBy::Key(chain.key), ChainBy::Id(chain.id)].into_iter().chain(name).collect();
    let turn = chain.head.last.0 as usize % ways.len();
    ways.rotate_left(turn);
    ways
}

fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> Option<T> {
    rng.choice(items).cloned()
}

fn first<T>(mut items: Vec<T>, limit: usize) -> Vec<T> {
    items.truncate(limit);
    items
}

#[derive(Default, Clone)]
struct Model {
    logs: Vec<(Chain, Vec<Entry>)>,
    /// Each with its project, in the order written.
    findings: Vec<(String, FindingRow)>,
}

impl Model {
    fn change(&mut self, transaction: &mut dyn Transaction, rng: &mut Rng) {
        let is_new = self.logs.is_empty() || rng.u8(..6) == 0;
        let index = if is_new { self.logs.len() } else { rng.usize(..self.logs.len()) };
        let project = match self.logs.get(index) {
            Some((chain, _)) => Project::named(&chain.project.0),
            None => Project::named(pick(rng, &PROJECTS).unwrap()),
        };
        let is_free = |name: &&str| {
            let mut chains = self.logs.iter().map(|(chain, _)| chain);
            !chains.any(|it| it.project == project.id && it.name.as_deref() == Some(name))
        };
        let name = pick(rng, &NAMES).filter(is_free);
        if is_new {
            let continues = rng.bool().then(|| ArtifactId::from_random(rng.u128(..)));
            let new = NewChain { id: ChainId(rng.u64(..)), project: &project, name, continues };
            let chain = transaction.create_chain(&new).unwrap();
            assert_eq!(chain, new.with_key(chain.key));
            self.logs.push((chain, Vec::new()));
        }
        let (chain, log) = &mut self.logs[index];
        assert_eq!(transaction.chain(ChainBy::Key(chain.key)).unwrap().as_ref(), Some(&*chain));
        if rng.u8(..5) == 0 {
            transaction.rename_chain(chain.key, name).unwrap();
            chain.name = name.map(str::to_owned);
        }
        let known = log.len();
        for _ in 0..rng.usize(1..4) {
            let entry = random_entry(rng, chain.head.last.next());
            let rows = FindingRow::of(chain.key, &entry);
            self.findings.extend(rows.map(|row| (chain.project.0.clone(), row)));
            if let Some(change) = StatusChange::of(&entry) {
                let own = self.findings.iter_mut().filter(|(_, row)| row.place.chain == chain.key);
                own.for_each(|(_, row)| change.apply(row));
            }
            chain.head.apply(&entry);
            log.push(entry);
        }
        transaction.append(chain, &log[known..]).unwrap();
        chain.recency = chain.head.updated_at;
        transaction.backdate(chain.key, chain.recency).unwrap();
    }

    fn marks(&self, kind: MarkKind) -> Vec<(&Chain, Mark)> {
        let all = self.logs.iter().flat_map(|(chain, log)| {
            log.iter().flat_map(|entry| Mark::of(chain.key, entry)).map(move |mark| (chain, mark))
        });
        all.filter(|(_, mark)| mark.kind == kind).collect()
    }

    fn check(&self, transaction: &mut dyn Transaction, rng: &mut Rng) {
        let limit = pick(rng, &[0, 1, 3, 3, usize::MAX, usize::MAX]).unwrap();
        let project = Project::named(pick(rng, &PROJECTS).unwrap());
        self.check_findings(transaction, rng, &project, limit);
        self.check_lists(transaction, rng, Some(&project), limit);
        self.check_lists(transaction, rng, None, limit);
        if let Some((chain, log)) = rng.choice(&self.logs) {
            check_chain(transaction, rng, chain, log, limit);
        }
        for kind in KINDS {
            self.check_marks(transaction, rng, &project, kind, limit);
        }
        let is_used = |id: &&str| self.logs.iter().any(|(chain, _)| chain.project.0 == *id);
        let used: Vec<_> = PROJECTS.into_iter().filter(is_used).map(Project::named).collect();
        assert_eq!(transaction.projects().unwrap(), used);
    }

    fn check_findings(
        &self,
        transaction: &mut dyn Transaction,
        rng: &mut Rng,
        Project { id: project, .. }: &Project,
        limit: usize,
    ) {
        let Some((_, sample)) = pick(rng, &self.findings) else { return };
        let mut expect = |by: FindingsBy<'_>, is_kept: &dyn Fn(bool, &FindingRow) -> bool| {
            let kept =
                self.findings.iter().rev().filter(|(id, row)| is_kept(*id == project.0, row));
            let mut expected: Vec<_> = kept.map(|(_, row)| row.clone()).collect();
            if matches!(by, FindingsBy::DeadEndsAfter(..)) {
                expected.reverse();
            }
            let found = transaction.findings(by.clone(), limit).unwrap();
            let unnumbered = found.iter().map(|row| FindingRow { serial: 0, ..row.clone() });
            assert_eq!(unnumbered.collect::<Vec<_>>(), first(expected, limit), "{by:?}");
            found
        };
        let (Finding { id, kind, .. }, key) = (sample.finding, sample.label_key);
        expect(FindingsBy::Id(id), &|_, row| row.finding.id == id);
        let (chain, steps) = (sample.place.chain, Position(rng.u32(..4))..=sample.place.position);
        expect(FindingsBy::Steps(chain, steps.clone()), &|_, row| {
            row.place.chain == chain && steps.contains(&row.place.position)
        });
        expect(FindingsBy::Label(project, kind, key), &|is_own, row| {
            is_own && row.stands() && (row.finding.kind, row.label_key) == (kind, key)
        });
        let keys = [(); 2].map(|()| FileKey::mentioned(pick(rng, &LABELS).unwrap()));
        expect(FindingsBy::Files(project, &keys), &|is_own, row| {
            let (_, log) = self.logs.iter().find(|(it, _)| it.key == row.place.chain).unwrap();
            let own = FileKey::of(&log[row.place.position.0 as usize - 1]);
            is_own && row.stands() && own.iter().any(|key| keys.contains(key))
        });
        let stand = rng.bool();
        let page = |before| FindingsBy::Project { project, kind, stand, before };
        let listed = expect(page(None), &|is_own, row| {
            is_own && (row.finding.kind, row.stands()) == (kind, stand)
        });
        let dead_ends = expect(FindingsBy::DeadEndsAfter(project, 0), &|is_own, row| {
            is_own && row.finding.kind == FindingKind::DeadEnd
        });
        if let [latest, rest @ ..] = &listed[..] {
            assert_eq!(transaction.findings(page(Some(latest.serial)), rest.len()).unwrap(), rest);
        }
        if let [oldest, rest @ ..] = &dead_ends[..] {
            let by = FindingsBy::DeadEndsAfter(project, oldest.serial);
            assert_eq!(transaction.findings(by, rest.len()).unwrap(), rest);
        }
    }

    fn check_lists(
        &self,
        transaction: &mut dyn Transaction,
        rng: &mut Rng,
        project: Option<&Project>,
        limit: usize,
    ) {
        let project = project.map(|it| &it.id);
        let chains = self.logs.iter().map(|(chain, _)| chain.clone());
        let mut all: Vec<_> =
            chains.filter(|it| project.is_none_or(|id| it.project == *id)).collect();
        let cursor = pick(rng, &all).filter(|_| rng.bool());
        let mut expect = |order, all: &[Chain], is_kept: &dyn Fn(&Chain) -> bool| {
            let expected = all.iter().filter(|it| is_kept(it)).cloned().collect();
            let found = transaction.chains(&ChainQuery { project, order, limit }).unwrap();
            assert_eq!(found, first(expected, limit), "{order:?}");
        };

        let after = cursor.as_ref().map(|it| it.key);
        expect(ChainOrder::Created { after }, &all, &|it| Some(it.key) > after);

        let recency = |it: &Chain| (it.recency, it.key);
        let before = cursor.as_ref().map(recency);
        all.sort_by_key(|it| Reverse(recency(it)));
        expect(ChainOrder::Recent { before }, &all, &|it| {
            before.is_none_or(|end| recency(it) < end)
        });

        let from = cursor.map_or(ChainId(0), |it| it.id);
        let to = pick(rng, &all).map_or(ChainId(u64::MAX), |it| it.id);
        all.sort_by_key(|it| it.id);
        expect(ChainOrder::Id { from, to }, &all, &|it| (from..=to).contains(&it.id));
    }

    fn check_marks(
        &self,
        transaction: &mut dyn Transaction,
        rng: &mut Rng,
        project: &Project,
        kind: MarkKind,
        limit: usize,
    ) {
        let mut all = self.marks(kind);
        let Some((_, sample)) = pick(rng, &all) else { return };
        let mut expect =
            |by: MarkBy<'_>, all: &[(&Chain, Mark)], is_kept: &dyn Fn(&Chain, &Mark) -> bool| {
                let kept = all.iter().filter(|(chain, mark)| is_kept(chain, mark));
                let expected = kept.map(|(_, mark)| mark.clone()).collect();
                let found = transaction.marks(kind, by.clone(), limit).unwrap();
                assert_eq!(found, first(expected, limit), "{kind:?} {by:?}");
            };

        let (key, range) = (sample.place.chain, Position(rng.u32(..4))..=sample.subject);
        all.sort_by_key(|(_, mark)| Reverse((mark.subject, mark.place)));
        expect(MarkBy::Subject(key, range.clone()), &all, &|chain, mark| {
            chain.key == key && range.contains(&mark.subject)
        });

        let before = rng.bool().then_some((sample.at, sample.place));
        all.sort_by_key(|(_, mark)| Reverse((mark.at, mark.place)));
        if kind != MarkKind::Outcome {
            expect(MarkBy::Project { project: &project.id, before }, &all, &|chain, mark| {
                chain.project == project.id && before.is_none_or(|end| (mark.at, mark.place) < end)
            });
        }

        if matches!(kind, MarkKind::Artifact | MarkKind::Upload) {
            let length = pick(rng, &[0, 1, 2, 99]).unwrap();
            let prefix: String = sample.label.chars().take(length).collect();
            all.sort_by_key(|(_, mark)| mark.label.clone());
            expect(MarkBy::LabelPrefix(&prefix), &all, &|_, mark| mark.label.starts_with(&prefix));
        }
    }
}

fn check_chain(
    transaction: &mut dyn Transaction,
    rng: &mut Rng,
    chain: &Chain,
    log: &[Entry],
    limit: usize,
) {
    for by in ways_to(chain) {
        assert_eq!(transaction.chain(by).unwrap().as_ref(), Some(chain));
    }
    assert_eq!(transaction.peek(chain.key).unwrap().as_ref(), Some(chain));

    let [from, to] = [(); 2].map(|()| Position(rng.u32(..chain.head.last.0 + 3)));
    let within: Vec<_> =
        log.iter().filter(|it| (from..=to).contains(&it.position)).cloned().collect();
    assert_eq!(transaction.entries(chain.key, from..=to).unwrap(), within);
    let places: Vec<_> = (from.0..=to.0).map(|at| chain.place(Position(at))).collect();
    let mut found = transaction.entries_at(&places).unwrap();
    found.sort_by_key(|(place, _)| *place);
    assert_eq!(found, Vec::from_iter(within.into_iter().map(|it| (chain.place(it.position), it))));

    for number in [1, 2, from.0, u32::MAX].map(StepNumber) {
        let steps = log.iter().rev().filter(|it| it.step().is_some_and(|it| it.number == number));
        let expected = steps.map(|entry| entry.position).collect();
        assert_eq!(transaction.numbered(chain.key, number, limit).unwrap(), first(expected, limit));
    }
}

/// Ids and labels repeat often.
fn random_finding(rng: &mut Rng) -> Finding {
    let kind = if rng.bool() { FindingKind::Decision } else { FindingKind::DeadEnd };
    Finding {
        id: FindingId::from_bits(rng.i64(0..3)),
        kind,
        label: pick(rng, &LABELS).unwrap().into(),
    }
}

fn random_entry(rng: &mut Rng, position: Position) -> Entry {
    let earlier = Position(rng.u32(1..=position.0));
    let word = format!("{}{}", pick(rng, &["x", "X", "_", "é", "語"]).unwrap(), rng.u64(..));
    let number = StepNumber(pick(rng, &[position.0, position.0, 1, 2, u32::MAX]).unwrap());
    let body = match rng.u8(..10) {
        0 => Body::Conclusion(Conclusion {
            artifact: ArtifactId::from_random(rng.u128(..)),
            title: word.clone(),
            text: word,
            save_as: Default::default(),
            step_count: 1,
            unseen_steps: 0,
            wants_upload: rng.bool(),
            digest: Default::default(),
        }),
        1 => Body::Upload(Upload { conclusion: earlier, remote_id: word }),
        2 => Body::Outcome(Outcome {
            step: earlier,
            number,
            success: true,
            millis: 1,
            content: vec![serde_json::json!({ "z": rng.f64(), "a": word })],
            error: None,
            mocked: false,
        }),
        3 | 4 => Body::Retraction(Retraction {
            step: earlier,
            finding: random_finding(rng),
            undo: rng.bool(),
            reason: None,
            by: None,
            unseen_withdrawals: Vec::new(),
        }),
        _ => Body::Step(Step {
            findings: (0..rng.u8(..3)).map(|_| random_finding(rng)).collect(),
            keeps: rng.bool().then(|| random_finding(rng).kind),
            revises: rng.bool().then_some(Pointer { number, position: Some(earlier) }),
            files: vec![FileRef { path: word.clone(), hash: rng.bool().then(|| "00".into()) }],
            ..Step::new(number, word)
        }),
    };
    // Times tie, go backwards, and lie on both sides of a minute.
    Entry { position, at: Timestamp(rng.i64(1..9) * 30_000), author: "test".into(), body }
}
