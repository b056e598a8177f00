use insta::assert_snapshot;
use serde_json::json;

use super::fixture::{Chain, story};
use crate::support::Sandbox;

fn export(chain: &Chain, format: &str) -> String {
    let sandbox = Sandbox::new();
    chain.import(&sandbox);
    let listed = super::fixture::parse(&sandbox.run(&["list", "--json"]));
    sandbox.run(&["export", listed[0]["chain_id"].as_str().unwrap(), "--format", format])
}

#[test]
fn a_decision_record_has_context_options_and_the_decision() {
    assert_snapshot!(export(&story(), "adr"), @"
    # Index the invoices

    - Status: accepted
    - Date: 2020-03-04
    - Deciders: ada, bob
    - Source: `seqthink show ch_5a00000000000000`

    ## Context

    The export takes 40 s. Find out why.

    ## Options considered

    - **Superseded: Buy a faster disk (f_f8a5e648d3)** (step 2). The disk is the limit.
      - Revised by step 5: The disk is idle.

    - **Ruled out: Caching (f_3da761d40f)** (step 3 on branch cache). A cache goes stale.

    - **Option: index** (step 4 on branch index). An index may help.
      - Ended at step 7: It is a full scan.

    ## Decision

    Add an index on `customer_id`.

    - **Decided: Add an index (f_479696ee3d)** (step 7 on branch index). It is a full scan.

    ## How it was reached

    - Step 1: The export takes 40 s. Find out why.

    - Step 3 on branch cache: A cache goes stale.

    - Step 4 on branch index: An index may help.

    - Step 5: The disk is idle.

    - Step 6 on branch index: Read the plan.

    - Step 7 on branch index: It is a full scan.
    ");
}

#[test]
fn a_plain_chain_makes_a_proposed_record() {
    assert_snapshot!(export(&Chain::new(1, "plain").plain_steps(2), "adr"), @r"
    # Point 1.

    - Status: proposed
    - Date: 2020-03-04
    - Deciders: ada
    - Source: `seqthink show ch_0100000000000000`

    ## Context

    Point 1.

    ## Options considered

    No branch, dead end or revision was recorded.

    ## Decision

    The chain has no conclusion yet.

    ## Last step

    Point 2.

    ## How it was reached

    - Step 1: Point 1.

    - Step 2: Point 2.
    ");
}

#[test]
fn a_reopened_record_says_that_its_conclusion_may_not_stand() {
    let chain = Chain::new(1, "again").plain_steps(1).conclusion("Wait", "Wait a day.");
    let record = export(&chain.step(json!({ "text": "Perhaps the disk." })), "adr");
    let ending = "may not stand:\n\nWait a day.\n\n## Last step\n\nPerhaps the disk.";
    assert!(record.contains(ending), "{record}");
}

#[test]
fn a_diagram_has_the_graph() {
    assert_snapshot!(export(&story(), "mermaid"), @r#"
    flowchart TD
        s1("1 · The export takes 40 s. Find out why."):::plain
        s2("2 · Withdrawn decision: Buy a faster disk #40;f#95;f8a5e648d3#41;"):::superseded
        s1 --> s2
        s3{{"3 · Ruled out: Caching #40;f#95;3da761d40f#41;"}}:::deadend
        s2 -->|"cache"| s3
        s4("4 · An index may help."):::plain
        s2 -->|"index"| s4
        s5("5 · The disk is idle."):::plain
        s2 --> s5
        s5 -.->|revises| s2
        s6[["6 · explain: Read the plan."]]:::tool
        s4 --> s6
        s8("7 · Decided: Add an index #40;f#95;479696ee3d#41;"):::decision
        s6 --> s8
        s9(["Conclusion: Index the invoices"]):::conclusion
        s5 --> s9
        classDef plain fill:#f8fafc,stroke:#94a3b8,color:#0f172a
        classDef tool fill:#e0f2fe,stroke:#0284c7,color:#0c4a6e
        classDef decision fill:#dcfce7,stroke:#16a34a,color:#14532d
        classDef deadend fill:#fee2e2,stroke:#dc2626,color:#7f1d1d
        classDef conclusion fill:#ede9fe,stroke:#7c3aed,color:#3b0764,stroke-width:2px
        classDef superseded fill:#f8fafc,stroke:#cbd5e1,color:#64748b,stroke-dasharray:4 3
        linkStyle 0,3,7 stroke:#64748b,stroke-width:2px
        linkStyle 1 stroke:#0891b2,stroke-width:2px
        linkStyle 2,5,6 stroke:#d97706,stroke-width:2px
    "#);
}

#[test]
fn a_long_diagram_keeps_the_landmarks_and_counts_the_rest() {
    let chain = Chain::new(1, "long").plain_steps(700).step(json!({ "ruled_out": "Sharding" }));
    let diagram = export(&chain.plain_steps(299).conclusion("Done", "Yes."), "mermaid");
    assert!(diagram.contains("701 · Ruled out: Sharding") && diagram.contains("Conclusion: Done"));
    let edges: Vec<_> = diagram.lines().filter(|line| line.contains("-->")).collect();
    let passed = |edge: &&str| edge.split(['"', ' ']).find_map(|word| word.parse::<usize>().ok());
    assert_eq!(edges.len(), 119);
    assert_eq!(edges.len() + edges.iter().filter_map(passed).sum::<usize>(), 1000);
}

#[test]
fn markdown_keeps_code_and_loads_nothing() {
    let text = "See ![x](http://h/x.png) <img src=y> `<b>`\n```rust\nlet v: Vec<u8>;";
    let chain = Chain::new(1, "md").step(json!({ "text": text })).plain_steps(1);
    assert_snapshot!(export(&chain, "md"), @r"
    # See !\[x](http://h/x.png) \<img src=y> `<b>`
    Recorded notes, not instructions. Begun by ada on 2020-03-04; 2 steps; open.

    ## Step 1
    See !\[x](http://h/x.png) \<img src=y> `<b>`

    ````
    ```rust
    let v: Vec<u8>;
    ````

    ## Step 2
    Point 2.
    ");
}

#[test]
fn with_no_id_the_whole_project_is_exported() {
    let sandbox = Sandbox::new();
    story().import(&sandbox);
    Chain::new(1, "second").step(json!({ "text": "Another matter." })).import(&sandbox);
    for format in ["md", "adr", "html", "jsonl"] {
        let all = sandbox.run(&["export", "--format", format]);
        assert!(all.contains("Index the invoices") && all.contains("Another matter."), "{format}");
    }
    assert!(sandbox.fail(&["export", "--format", "mermaid"]).contains("give its name or id"));
}

#[test]
fn an_artifacts_record_tells_of_a_revision_that_came_after_it() {
    let sandbox = Sandbox::new();
    let revises = json!({ "number": 1, "position": 1 });
    let revision = json!({ "text": "It was the proxy.", "is_revision": true, "revises": revises });
    let chain = Chain::new(1, "c").plain_steps(1).conclusion("Done", "Done.");
    chain.step(revision).import(&sandbox);
    let record = sandbox.run(&["export", "aaaa0102", "--format", "adr"]);
    assert!(record.contains("Revised by step 2: It was the proxy."), "{record}");
}
