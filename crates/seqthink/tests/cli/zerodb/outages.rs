//! Nothing is lost while the service is out of order.

use super::*;

fn wait_until_shown(service: &StandIn, machine: &Sandbox, id: &str, remote_id: &str) {
    let show = || stdout_of(&mut service.command(machine, &["show", id]));
    eventually("the remote id", || show().contains(remote_id).then_some(()));
}

#[test]
fn each_fault_gives_the_local_id_and_the_next_start_uploads() {
    for (mood, cause) in [
        (Mood::Status(503), "503"),
        (Mood::Status(401), "401"),
        (Mood::Status(429), "429"),
        (Mood::Body("<html>"), "no valid id"),
        (Mood::Body(r#"{"id": "two\nlines"}"#), "no valid id"),
    ] {
        let service = StandIn::start();
        let machine = service.machine(json!({}));
        service.state().mood = mood;
        let mut agent = service.agent(&machine);
        let reply = agent.conclude(json!({ "conclusion": "Kept." }));
        assert_has(&reply["resume_hint"], "local only for now");
        assert_has(&reply["resume_hint"], cause);
        assert!(!reply.to_string().contains(KEY));
        let id = reply["artifact_id"].as_str().unwrap();
        assert_has(&agent.resume(json!({ "artifact_id": id })), "Kept.");
        drop(agent);

        service.state().mood = Mood::Well;
        let _idle = service.agent(&machine);
        wait_until_shown(&service, &machine, id, "plan-");
    }
}

#[test]
fn a_slow_upload_goes_on_behind_the_reply_and_no_other_agent_repeats_it() {
    let service = StandIn::start();
    let machine = service.machine(json!({}));
    service.state().mood = Mood::Silent;
    let mut agent = service.agent(&machine);
    let reply = agent.conclude(json!({ "conclusion": "Kept." }));
    assert_has(&reply["resume_hint"], "has not answered yet");
    let mut other = service.agent(&machine);
    other.step(json!({ "thought": "Just starting." }));

    let (id, report) = (reply["artifact_id"].as_str().unwrap(), service.doctor(&machine));
    for part in ["project customer", "2998-01-01", "https://claim.example/customer", id] {
        assert_has(&report, part);
    }
    assert!(!report.contains(KEY));

    service.state().mood = Mood::Well;
    wait_until_shown(&service, &machine, id, "plan-1");
    other.conclude_remotely(json!({ "conclusion": "Another." }));
    assert_eq!(service.received(CREATE).len(), 2);
    assert!(!service.doctor(&machine).contains(id));
}

#[test]
fn a_running_server_tries_again_and_one_refused_artifact_holds_up_no_other() {
    let (service, machine) = (StandIn::start(), Sandbox::new());
    service.state().mood = Mood::Status(503);
    let mut agent = service.agent(&machine);
    agent.conclude(
        json!({ "conclusion": "Refused for good.", "title": "Taboo", "chain_id": "bad" }),
    );
    assert_eq!(
        agent.conclude(json!({ "conclusion": "Kept.", "chain_id": "good" }))["local_only"],
        true
    );
    assert!(!machine.path(CREDENTIALS).exists());

    service.state().mood = Mood::Well;
    wait_until_shown(&service, &machine, "good", "plan-1");
}

#[test]
fn another_project_never_uploads_what_this_one_owes() {
    let service = StandIn::start();
    let machine = service.machine(json!({}));
    service.state().mood = Mood::Status(503);
    service.agent(&machine).conclude(json!({ "conclusion": "Ours." }));
    let elsewhere = StandIn::start();
    let mut other =
        Client::start(&mut elsewhere.command(&machine, &["--zerodb", "--project", "other"]));
    other.conclude_remotely(json!({ "conclusion": "Theirs." }));
    assert_eq!(elsewhere.received(CREATE).len(), 1);
}
