//! Plays a conversation's events to each host's hook.

use seqthink_core::dialect;

use seqthink_app::settings::{Settings, Values};
use seqthink_app::system;
use seqthink_hosts::{self as hosts, Event, HookReply};

/// Lines of JSON, each an event. `scripts/fuzz` gives it a scratch home, with the gate on.
pub fn hook(input: &[u8]) {
    let data = system::data_folder().unwrap();
    assert!(data.starts_with(std::env::temp_dir()), "run this through scripts/fuzz");
    let _ = std::fs::remove_dir_all(data.join("conversations"));
    let lines = input.split(|&byte| byte == b'\n');
    let events: Vec<_> = lines.filter_map(|line| dialect::read_json(line).ok()).collect();
    for protocol in hosts::ALL.iter().filter_map(|host| host.protocol.as_ref()) {
        for mut payload in events.iter().cloned() {
            (protocol.answer_query)(&payload);
            let name = payload["hook_event_name"].as_str().unwrap_or_default().to_owned();
            let Ok(Some(event)) = (protocol.read_event)(&mut payload) else { continue };
            let flags = Values { project: Some("fuzz".into()), ..Values::default() };
            let (settings, mut reply) = (Settings::load(flags).unwrap(), HookReply::default());
            hosts::hook::respond(protocol, Event { folder: None, ..event }, settings, &mut reply)
                .unwrap();
            assert!((protocol.write_reply)(&name, reply).is_object());
        }
    }
}
