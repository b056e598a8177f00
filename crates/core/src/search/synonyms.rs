//! Words that programmers use for one another. Only queries use them, so they may change freely.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::document::{CONCLUSION, DEAD_END, DECISION};
use crate::words::stem;

const GROUPS: &str = "\
    app application|arg argument param parameter|auth authentication login signin|\
    authorization permission|cert certificate tls ssl|config configuration setting|\
    db database|dep deps dependency|dev development|dir directory folder|doc docs documentation|\
    env environment|js javascript|k8s kubernetes|lib library package|postgres postgresql|\
    perf performance|prod production|repo repository|ts typescript|var variable|\
    max maximum|min minimum|spec specification|sync synchronous|async asynchronous|\
    memory ram heap oom|slow latency sluggish slowdown|fast faster speed quick|\
    crash panic segfault|error exception|fail break|hang stuck stall freeze|\
    flaky intermittent random sporadic|duplicate twice double|wrong incorrect|\
    remove delete|increase raise bump|reduce lower decrease shrink|upgrade update|\
    deploy release rollout|rollback revert|fix solve resolve solution|cause reason culprit|\
    big large huge|cost bill expensive price|start startup boot launch|\
    user customer|email mail|image picture photo|missing lost vanish disappear|\
    expire ttl|limit cap quota|reject refuse deny|job task worker";

const ROLES: [(&str, &str); 3] = [
    (DECISION, "decide choose pick settle agree"),
    (DEAD_END, "ruled reject tried abandon dead discard"),
    (CONCLUSION, "conclude outcome summary final"),
];

/// The terms that may stand in for a stem.
pub fn of(term: &str) -> &'static [String] {
    static SYNONYMS: LazyLock<HashMap<String, Vec<String>>> = LazyLock::new(|| {
        let stems = |group: &str| group.split(' ').map(|it| stem(it).into_owned()).collect();
        let mut synonyms = HashMap::<String, Vec<String>>::new();
        for group in GROUPS.split('|').map::<Vec<_>, _>(stems) {
            for term in &group {
                let others = group.iter().filter(|other| *other != term).cloned();
                synonyms.entry(term.clone()).or_default().extend(others);
            }
        }
        for (role, group) in ROLES {
            for term in stems(group) {
                synonyms.entry(term).or_default().push(role.to_owned());
            }
        }
        synonyms
    });
    SYNONYMS.get(term).map_or(&[], Vec::as_slice)
}
