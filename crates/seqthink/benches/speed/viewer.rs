//! The first screen of a long chain beside that of a short one, in Chromium and in a terminal.

use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::corpus::Corpus;
use crate::measure::{duration, scaled, side_by_side, time};
use crate::support::{Client, Sandbox};

const SIZES: [u32; 3] = [50, 5_000, 100_000];
const ROUNDS: usize = 9;
const TERMINAL_LINES: usize = 50;
const BROWSER_DRIVER: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/viewer/first-screen.mjs");

pub fn run() {
    let (sandbox, mut corpus) = (Sandbox::new(), Corpus::new(9));
    for steps in SIZES {
        corpus.fill(&sandbox, &format!("of-{steps}"), 1, length(steps), 40);
    }
    let viewer = Viewer::start(&sandbox);
    let home = &viewer.home;
    let (mut browser, mut timings) = start(Command::new("node").arg(BROWSER_DRIVER));
    let mut in_browser = |address: String| {
        writeln!(browser.stdin.as_mut().unwrap(), "{address}").unwrap();
        timings.next().unwrap().unwrap().parse::<f64>().unwrap() * 1e3
    };

    let [short, long, longest] = SIZES.map(length);
    println!(
        "| First screen | {short} steps | {long} steps | {longest} steps | {long} ÷ {short} (at most 2) |"
    );
    println!("| --- | ---: | ---: | ---: | ---: |");
    row("Chromium, from the start", |steps| in_browser(format!("{home}of-{steps}-0")));
    row("Chromium, from a link to the middle", |steps| {
        in_browser(format!("{home}of-{steps}-0?at={0}#s{0}", length(steps) / 2))
    });
    row("The server's answer alone", |steps| {
        time(|| assert!(viewer.fetch(&format!("of-{steps}-0")).contains("id=\"s50\"")))
    });
    row("`show`, into a pager", |steps| {
        time(|| {
            let name = format!("of-{steps}-0");
            let (mut show, lines) = start(&mut sandbox.command(&["show", &name, "--width", "100"]));
            assert_eq!(lines.take(TERMINAL_LINES).count(), TERMINAL_LINES);
            assert!(show.wait().unwrap().success());
        })
    });

    // Waiting closes the driver's input, which ends it.
    browser.wait().unwrap();
}

/// No chain is too short to fill a screen.
fn length(steps: u32) -> u32 {
    (scaled(steps as usize) as u32).max(SIZES[0])
}

fn row(label: &str, mut sample: impl FnMut(u32) -> f64) {
    let medians = side_by_side(&mut { SIZES }, ROUNDS, |&mut steps| sample(steps));
    let cells: Vec<_> = medians.iter().copied().map(duration).collect();
    println!("| {label} | {} | {:.2} |", cells.join(" | "), medians[1] / medians[0]);
}

fn start(command: &mut Command) -> (Child, Lines<BufReader<ChildStdout>>) {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    (child, lines)
}

pub struct Viewer {
    home: String,
    _process: Client,
}

impl Viewer {
    pub fn start(sandbox: &Sandbox) -> Self {
        let mut process = Client::spawn(sandbox.command(&["view"]).stderr(Stdio::null()));
        Self { home: process.receive_line().unwrap().trim_end().into(), _process: process }
    }

    pub fn fetch(&self, page: &str) -> String {
        let (host, key) = self.home.trim_start_matches("http://").split_once('/').unwrap();
        let (mut stream, mut answer) = (TcpStream::connect(host).unwrap(), String::new());
        let request = format!("GET /{key}{page} HTTP/1.0\r\nHost: {host}\r\n\r\n");
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        assert!(answer.starts_with("HTTP/1.0 200"), "{answer:.200}");
        answer
    }
}
