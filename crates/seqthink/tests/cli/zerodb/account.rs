//! Which account is used, and when one is made.

use super::*;

fn done() -> Value {
    json!({ "conclusion": "Done." })
}

#[test]
fn without_the_flag_nothing_is_contacted_and_keys_earn_a_word() {
    let service = StandIn::start();
    let machine = service.machine(json!({}));
    let mut command = service.command(&machine, &["--dialect", "zerodb"]);
    assert_eq!(Client::start(&mut command).conclude(done()).get("local_only"), None);

    command
        .env("ZERODB_API_KEY", KEY)
        .env("ZERODB_PROJECT_ID", "p")
        .env("ZERODB_EMAIL", "a@b.example");
    let mut client = Client::start(&mut command);
    let reply = client.conclude(done());
    assert_has(&reply["resume_hint"], "local only");
    assert_has(&reply["resume_hint"], "--zerodb");
    client.try_call("sequential_resume", json!({ "artifact_id": "plan-1" })).unwrap_err();
    assert!(client.finish().success());
    assert_eq!(service.state().calls.len(), 0);

    // Nor does turning it on upload what was concluded before.
    service.agent(&machine).conclude_remotely(json!({ "conclusion": "Now." }));
    assert_eq!(service.received(CREATE).len(), 1);
}

#[test]
fn a_key_in_the_environment_skips_provisioning() {
    let (service, machine) = (StandIn::start(), Sandbox::new());
    let mut command = service.command(&machine, &["--zerodb"]);
    command.env("ZERODB_API_KEY", KEY).env("ZERODB_PROJECT_ID", "p");
    Client::start(&mut command).conclude_remotely(done());
    assert_eq!(service.state().calls.len(), 1);
    assert!(!machine.path("home/.zerodb").exists());
}

#[test]
fn keys_that_are_only_in_dotenv_stop_a_new_account_and_are_named() {
    let (service, machine) = (StandIn::start(), Sandbox::new());
    let dotenv = format!(
        "\u{feff}export ZERODB_API_KEY=\"{KEY}\"\r\nZERODB_PROJECT_ID = p\r\n\
         # ZERODB_CONFIG_DIR=old\r\nZERODB_CONFIG_DIR='' # none\r\n"
    );
    machine.write("app/.env", dotenv);
    let mut client = service.agent(&machine);
    let hint = client.conclude(done())["resume_hint"].to_string();
    assert!(client.finish().success());
    let doctor = service.command(&machine, &["doctor", "--zerodb"]).output().unwrap().stdout;
    for told in [hint, String::from_utf8(doctor).unwrap()] {
        assert_has(&told, ".env, which sets ZERODB_API_KEY and ZERODB_PROJECT_ID;");
        assert!(!told.contains(KEY), "{told}");
    }
    assert_eq!(service.state().calls.len(), 0);

    let mut command = service.command(&machine, &["--zerodb"]);
    command.env("ZERODB_API_KEY", KEY).env("ZERODB_PROJECT_ID", "p");
    Client::start(&mut command).conclude_remotely(done());
    assert_eq!(service.received(PROVISION).len(), 0);
}

#[test]
fn agents_that_start_at_once_get_one_account_and_one_email_without_waiting() {
    let (service, shared) = (StandIn::start(), Sandbox::new());
    service.state().mood = Mood::Silent;
    let machines: Vec<_> = (0..4).map(|_| Sandbox::new()).collect();
    let start = |machine| {
        let mut command = service.command(machine, &["--zerodb"]);
        command.env("ZERODB_CONFIG_DIR", shared.path("team")).env("ZERODB_EMAIL", "a@b.example");
        Client::start(&mut command)
    };
    let mut agents: Vec<_> = machines.iter().map(start).collect();
    eventually("provisioning", || service.received(PROVISION).pop());
    agents.iter_mut().for_each(|agent| drop(agent.step(json!({ "thought": "Not held up." }))));
    service.state().mood = Mood::Well;
    let email = eventually("the email", || service.received(EMAIL).pop());
    agents.iter_mut().for_each(|agent| drop(agent.conclude_remotely(done())));

    assert_eq!(
        service.received(PROVISION),
        [json!({ "agree_terms": true, "on_behalf_of": "seqthink" })]
    );
    assert_eq!(service.received(EMAIL).len(), 1);
    let link = "https://claim.example/1";
    assert_eq!(
        email,
        json!({ "email": "a@b.example", "claim_url": link, "project_id": "project-1" })
    );
    assert_eq!(
        read(&shared, "team/credentials.json").parse::<Value>().unwrap(),
        json!({
            "api_key": "key-1", "project_id": "project-1", "base_url": service.base,
            "expires_at": "2999-01-01T00:00:00Z", "claim_url": link, "claimed": false,
        })
    );
    #[cfg(unix)]
    {
        let file = shared.path("team/credentials.json").metadata().unwrap();
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file) & 0o777, 0o600);
    }
}

#[test]
fn an_existing_temporary_account_gets_its_claim_link_once() {
    let service = StandIn::start();
    let machine = service.machine(json!({}));
    let start = || {
        Client::start(service.command(&machine, &["--zerodb"]).env("ZERODB_EMAIL", "a@b.example"))
    };
    let _first = start();
    eventually("the email", || service.received(EMAIL).pop());
    let reply = start().conclude_remotely(done());
    assert_eq!((service.received(EMAIL).len(), service.received(PROVISION).len()), (1, 0));
    assert_has(&reply["resume_hint"], "expires at 2998-01-01");
    assert!(!reply.to_string().contains("claim.example"));
}

#[test]
fn an_account_is_replaced_only_when_expired_unclaimed_and_refused() {
    let past = "2020-01-01T00:00:00";
    for (changes, is_uploaded, is_replaced) in [
        (json!({ "expires_at": past }), true, false),
        (json!({ "api_key": "revoked" }), false, false),
        (json!({ "api_key": "revoked", "expires_at": past, "claimed": true }), false, false),
        (json!({ "api_key": "revoked", "expires_at": past }), true, true),
    ] {
        let service = StandIn::start();
        let machine = service.machine(changes);
        let (before, mut agent) = (read(&machine, CREDENTIALS), service.agent(&machine));
        if is_uploaded {
            agent.conclude_remotely(done());
        } else {
            assert_has(&agent.conclude(done())["resume_hint"], "refused the key");
        }
        assert_eq!(service.received(PROVISION).len(), usize::from(is_replaced));
        assert_eq!(read(&machine, CREDENTIALS) != before, is_replaced);
        let mut files = machine.path("home/.zerodb").read_dir().unwrap();
        assert!(files.any(|file| std::fs::read_to_string(file.unwrap().path()).unwrap() == before));
    }
}

#[test]
fn a_key_goes_only_to_its_own_base() {
    let (own, other) = (StandIn::start(), StandIn::start());
    let machine = own.machine(json!({ "base_url": format!("{}/", own.base) }));
    let before = read(&machine, CREDENTIALS);
    for conclusion in ["First.", "Second."] {
        other.agent(&machine).conclude_remotely(json!({ "conclusion": conclusion }));
    }
    assert_eq!((other.received(PROVISION).len(), own.state().calls.len()), (1, 0));
    assert_eq!(read(&machine, CREDENTIALS), before);

    own.state().mood = Mood::RedirectTo(other.base.clone());
    assert_has(&own.agent(&machine).conclude(done())["resume_hint"], "307");
    assert_eq!(other.state().calls.len(), 3);
    assert!(other.state().calls.iter().all(|(_, key, _)| key.as_deref() != Some(KEY)));
}

#[test]
fn a_file_saved_on_windows_works_and_a_broken_one_is_left_alone() {
    let service = StandIn::start();
    let machine = service.machine(json!({}));
    let file = read(&machine, CREDENTIALS);
    machine.write(CREDENTIALS, format!("\u{feff}{}", file.replace('\n', "\r\n")));
    service.agent(&machine).conclude_remotely(done());

    machine.write(CREDENTIALS, &file[..50]);
    let reply = service.agent(&machine).conclude(json!({ "conclusion": "Again." }));
    assert_has(&reply["resume_hint"], "credentials.json is not valid JSON");
    assert_eq!(read(&machine, CREDENTIALS), file[..50]);
    assert_eq!(service.received(PROVISION).len(), 0);
}
