//! No child outlives seqthink.

use rustix::process::{Pid, Signal, kill_process};

use super::*;

fn is_running(pid: &str) -> bool {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status"));
    status.is_ok_and(|status| !status.contains("State:\tZ"))
}

#[test]
fn a_server_that_will_not_leave_is_ended_with_its_children() {
    for signal in [None, Some(Signal::TERM), Some(Signal::KILL)] {
        let sandbox = Sandbox::new();
        let mut server = sandbox.unruly("a", "");
        let deaf_to_term = "trap '' TERM; exec \"$0\" clingy";
        server["args"] = json!(["-c", deaf_to_term, server["command"]]);
        server["command"] = "/bin/sh".into();
        let mut client = Client::start(&mut sandbox.with_servers(json!({ "a": server }), &[]));
        let grandchild = said(&client.run_tool("start_child", json!({}))).to_owned();
        let child = sandbox.logged("a", "start")[0].replace("start ", "");
        assert!(is_running(&child) && is_running(&grandchild));

        match signal {
            Some(signal) => kill_process(Pid::from_child(&client.child), signal).unwrap(),
            None => assert!(client.finish().success() && !is_running(&child)),
        }
        eventually("their end", || (!is_running(&child) && !is_running(&grandchild)).then_some(()));
    }
}
