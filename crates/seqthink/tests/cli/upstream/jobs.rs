//! On Windows too, no child outlives seqthink.

use super::*;

#[test]
fn a_server_that_will_not_leave_is_ended_with_its_children() {
    for is_killed in [false, true] {
        let sandbox = Sandbox::new();
        let program = sandbox.write("with a space/server.exe", std::fs::read(&*UNRULY).unwrap());
        // A program cannot be opened for writing while any process runs it.
        let is_running = || std::fs::OpenOptions::new().write(true).open(&program).is_err();
        let mut server = sandbox.unruly("a", "clingy");
        server["command"] = json!(program);
        let mut client = Client::start(&mut sandbox.with_servers(json!({ "a": server }), &[]));
        said(&client.run_tool("start_child", json!({})));
        assert!(is_running());

        match is_killed {
            true => drop(client),
            false => assert!(client.finish().success()),
        }
        eventually("their end", || (!is_running()).then_some(()));
    }
}
