//! What searches and prompts bring back, beside the recall peer. Nothing here is timed.

use std::collections::BTreeMap;

use serde_json::json;

use crate::hooks::{context, prompt_hook};
use crate::measure::scaled;
use crate::model;
use crate::recall_peer::{self, RecallPeer};
use crate::recall_sets::{self, Chain, Project, Prompt, SETS};
use crate::search::without_stop_words;
use crate::support::{Client, Sandbox};

/// The share of unrelated prompts that the peer may answer, which is the limit for seqthink.
const NOISE: f64 = 0.07;
const CHAINS_PER_PROMPT: usize = 2;
const HITS: usize = 10;

/// Projects that share one store.
struct Group<'a>(Vec<&'a Project>);

/// What one way of searching found. Steps and chains are counted through their whole group.
#[derive(Default)]
struct Outcome {
    /// For each question, its recall at 3 and its reciprocal rank.
    questions: Vec<(f64, f64)>,
    /// For each prompt, the score at which its chain is told, if it ever is.
    prompts: Vec<Option<f64>>,
    /// For each unrelated prompt, the score at which it gets any text.
    unrelated: Vec<Option<f64>>,
}

/// Indexes of texts with their scores, best first.
type Ranking = Vec<(usize, f64)>;

pub fn run() {
    println!("| Set | Projects | Who | Recall@3 | MRR@10 | Prompt led to its chain | Noise |");
    println!("| --- | --- | --- | ---: | ---: | ---: | ---: |");
    let peer = RecallPeer::new();
    let ranker = &mut peer.ranker();
    for set in SETS {
        let projects = recall_sets::load(set);
        let (mut english, others): (Vec<_>, Vec<_>) =
            projects.iter().partition(|it| it.is_english());
        english.truncate(scaled(english.len()));
        let columns: [(_, Vec<_>); 3] = [
            ("apart", english.iter().map(|&it| Group(vec![it])).collect()),
            ("pooled", vec![Group(english)]),
            ("not English", others.into_iter().map(|it| Group(vec![it])).collect()),
        ];
        for (column, groups) in columns.iter().filter(|(_, groups)| !groups.is_empty()) {
            let mut theirs = BTreeMap::new();
            groups.iter().for_each(|group| group.ask_peer(ranker, &mut theirs));
            let best = |measure: fn(&Outcome) -> f64| {
                theirs.values().max_by(|a, b| measure(a).total_cmp(&measure(b))).unwrap()
            };
            let at_prompts = best(|it| it.led_and_noise(it.best_floor())[0]);
            let search = [best(Outcome::recall).recall(), best(Outcome::mrr).mrr()];
            let label = |who| format!("{set} | {column} | {who}");
            row(
                &label(recall_peer::NAME),
                search,
                at_prompts.led_and_noise(at_prompts.best_floor()),
            );
            for (who, has_model) in [("seqthink, by words", false), ("seqthink, model", true)] {
                let mut ours = Outcome::default();
                groups.iter().for_each(|group| group.ask_seqthink(has_model, &mut ours));
                row(&label(who), [ours.recall(), ours.mrr()], ours.led_and_noise(0.0));
            }
        }
    }
    println!(
        "\nPercent, on chains with no labels. Noise is unrelated prompts that get any text. Each of \
         the peer's figures is the best of its semantic and hybrid searches, with and without \
         stop words. At a prompt it also \
         gets the best of three ways to score a chain, and the best floor that keeps noise within \
         {:.0}%, all chosen after seeing the answers. Its optional reranker is off.",
        NOISE * 100.0
    );
}

fn row(label: &str, search: [f64; 2], prompts: [f64; 2]) {
    let cells: Vec<_> =
        search.iter().chain(&prompts).map(|it| format!("{:.0}", it * 1e2)).collect();
    println!("| {label} | {} |", cells.join(" | "));
}

impl Group<'_> {
    fn chains(&self) -> Vec<&Chain> {
        self.0.iter().flat_map(|it| &it.chains).collect()
    }

    /// Each question, and the steps that answer it.
    fn questions(&self) -> Vec<(&str, Vec<usize>)> {
        let mut questions = Vec::new();
        for (at, chain) in self.chains().into_iter().enumerate() {
            for question in &chain.questions {
                let wanted = question.steps.iter().map(|&number| self.step(at, number as usize));
                questions.push((question.q.as_str(), wanted.collect()));
            }
        }
        questions
    }

    fn step(&self, chain: usize, number: usize) -> usize {
        self.chains()[..chain].iter().map(|it| it.steps.len()).sum::<usize>() + number - 1
    }

    /// Each prompt, and its chain unless it is unrelated.
    fn prompts(&self) -> Vec<(&str, Option<usize>)> {
        let chain = |of: &Prompt| self.chains().iter().position(|it| it.id == of.chain).unwrap();
        let related = self.0.iter().flat_map(|it| &it.prompts);
        let unrelated = self.0.iter().flat_map(|it| &it.unrelated_prompts);
        let related = related.map(|it| (it.text.as_str(), Some(chain(it))));
        related.chain(unrelated.map(|text| (text.as_str(), None))).collect()
    }

    fn ask_seqthink(&self, has_model: bool, outcome: &mut Outcome) {
        let sandbox = &Sandbox::new();
        let ids: Vec<_> = self.chains().iter().map(|chain| chain.record(sandbox)).collect();
        if has_model {
            model::install(sandbox);
        }
        assert_eq!(sandbox.run(&["index"]).contains("embedded"), has_model);
        let mut server = sandbox.server(&[]);
        for (query, wanted) in self.questions() {
            let reply = server.call("sequential_search", json!({ "query": query, "limit": HITS }));
            let hits = reply["results"].as_array().unwrap().iter().map(|hit| {
                let chain = ids.iter().position(|id| hit["chain_id"] == **id).unwrap();
                self.step(chain, hit["step"].as_u64().unwrap() as usize)
            });
            outcome.add_question(hits, &wanted);
        }
        for (prompt, chain) in self.prompts() {
            let told = context(&mut prompt_hook(sandbox, prompt));
            match chain {
                // An id may be shortened.
                Some(chain) => outcome.prompts.push(told.contains(&ids[chain][..7]).then_some(1.0)),
                None => outcome.unrelated.push((!told.is_empty()).then_some(1.0)),
            }
        }
    }

    fn ask_peer(&self, ranker: &mut Client, outcomes: &mut BTreeMap<String, Outcome>) {
        let (chains, questions, prompts) = (self.chains(), self.questions(), self.prompts());
        let steps = || chains.iter().flat_map(|it| it.steps.clone()).collect();
        let prompt_texts = || prompts.iter().map(|it| it.0);
        let queries = questions.iter().map(|it| it.0).chain(prompt_texts());
        for (way, rankings) in rank(ranker, steps(), queries.collect()) {
            let (searches, at_prompts) = rankings.split_at(questions.len());
            for (scoring, is_mean) in [("best step", false), ("mean of steps", true)] {
                let outcome = outcomes.entry(format!("{way}, {scoring}")).or_default();
                for (ranking, (_, wanted)) in searches.iter().zip(&questions) {
                    outcome.add_question(ranking.iter().map(|it| it.0), wanted);
                }
                for (ranking, (_, chain)) in at_prompts.iter().zip(&prompts) {
                    outcome.add_prompt(&self.by_chain(ranking, is_mean), *chain);
                }
            }
        }
        let whole = chains.iter().map(|it| it.steps.join("\n")).collect();
        for (way, rankings) in rank(ranker, whole, prompt_texts().collect()) {
            let outcome = outcomes.entry(format!("{way}, whole chain")).or_default();
            rankings
                .iter()
                .zip(&prompts)
                .for_each(|(it, (_, chain))| outcome.add_prompt(it, *chain));
        }
    }

    /// Ranks chains by their best step, or by the mean of those that were found.
    fn by_chain(&self, steps: &Ranking, is_mean: bool) -> Ranking {
        let score = |chain: usize| {
            let own = self.step(chain, 1)..self.step(chain + 1, 1);
            let scores: Vec<_> =
                steps.iter().filter(|it| own.contains(&it.0)).map(|it| it.1).collect();
            let best = *scores.first()?;
            Some((chain, if is_mean { mean(scores) } else { best }))
        };
        let mut chains: Ranking = (0..self.chains().len()).filter_map(score).collect();
        chains.sort_by(|a, b| b.1.total_cmp(&a.1));
        chains
    }
}

/// By the name of each way to search.
fn rank(
    ranker: &mut Client,
    texts: Vec<String>,
    queries: Vec<&str>,
) -> BTreeMap<String, Vec<Ranking>> {
    let keywords: Vec<_> = queries.iter().map(|it| without_stop_words(it).join(" ")).collect();
    let mut ways = BTreeMap::new();
    for (wording, queries) in [("as written", json!(queries)), ("no stop words", json!(keywords))] {
        ranker.write(format!("{}\n", json!({ "texts": texts, "queries": queries })).as_bytes());
        let answer = ranker.receive_line().expect("the peer ended");
        let rankings: BTreeMap<String, _> = serde_json::from_str(&answer).unwrap();
        ways.extend(rankings.into_iter().map(|(way, it)| (format!("{way}, {wording}"), it)));
    }
    ways
}

impl Outcome {
    fn add_question(&mut self, hits: impl Iterator<Item = usize>, wanted: &[usize]) {
        let hits: Vec<_> = hits.take(HITS).map(|hit| wanted.contains(&hit)).collect();
        let found = hits.iter().take(3).filter(|&&is_wanted| is_wanted).count();
        let reciprocal = hits.iter().position(|&it| it).map_or(0.0, |at| 1.0 / (at + 1) as f64);
        self.questions.push((found as f64 / wanted.len() as f64, reciprocal));
    }

    fn add_prompt(&mut self, chains: &Ranking, wanted: Option<usize>) {
        let mut told = chains.iter().take(CHAINS_PER_PROMPT);
        match wanted {
            Some(chain) => self.prompts.push(told.find(|it| it.0 == chain).map(|it| it.1)),
            None => self.unrelated.push(told.next().map(|it| it.1)),
        }
    }

    fn recall(&self) -> f64 {
        mean(self.questions.iter().map(|it| it.0).collect())
    }

    fn mrr(&self) -> f64 {
        mean(self.questions.iter().map(|it| it.1).collect())
    }

    /// The lowest floor that keeps the noise within its limit.
    fn best_floor(&self) -> f64 {
        let mut scores: Vec<_> = self.unrelated.iter().flatten().copied().collect();
        scores.sort_by(|a, b| b.total_cmp(a));
        scores.get((NOISE * self.unrelated.len() as f64) as usize).copied().unwrap_or(0.0)
    }

    fn led_and_noise(&self, floor: f64) -> [f64; 2] {
        let is_told = |score: &Option<f64>| f64::from(score.is_some_and(|it| it > floor));
        [&self.prompts, &self.unrelated].map(|scores| mean(scores.iter().map(is_told).collect()))
    }
}

/// Zero for no values.
fn mean(values: Vec<f64>) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}
