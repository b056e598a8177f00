//! Stand-ins for what may sit between a client and its server.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

/// Answers each request with what a function makes of it. `None` cuts the connection.
pub struct Relay {
    pub address: SocketAddr,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Relay {
    /// The function is also given the request's number, from 0.
    pub fn start(answer: impl Fn(usize, &str) -> Option<String> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Self { address: listener.local_addr().unwrap(), requests: Arc::default() };
        let (requests, answer) = (relay.requests.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for socket in listener.incoming() {
                let (requests, answer) = (requests.clone(), answer.clone());
                let mut socket = BufReader::new(socket.unwrap());
                std::thread::spawn::<_, Option<()>>(move || {
                    loop {
                        let request = read_message(&mut socket)?;
                        let mut seen = requests.lock().unwrap();
                        let number = seen.len();
                        seen.push(request.clone());
                        drop(seen);
                        socket.get_mut().write_all(answer(number, &request)?.as_bytes()).ok()?;
                    }
                });
            }
        });
        relay
    }

    pub fn answering(status: &str, headers: &str, body: &str) -> Self {
        let length = body.len();
        let response =
            format!("HTTP/1.1 {status}\r\n{headers}content-length: {length}\r\n\r\n{body}");
        Self::start(move |_, _| Some(response.clone()))
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

pub fn forward(server: SocketAddr, request: &str) -> Option<String> {
    let mut socket = TcpStream::connect(server).unwrap();
    socket.write_all(request.as_bytes()).unwrap();
    read_message(&mut BufReader::new(socket))
}

fn read_message(input: &mut impl BufRead) -> Option<String> {
    let mut message = String::new();
    while !message.ends_with("\r\n\r\n") {
        input.read_line(&mut message).ok().filter(|&count| count > 0)?;
    }
    let length = message.lines().find_map(|line| line.strip_prefix("content-length: "));
    let length = length.map_or(0, |length| length.parse().unwrap());
    input.take(length).read_to_string(&mut message).ok()?;
    Some(message)
}
