//! What no official client would send. Those clients are in tests/mcp.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::Stdio,
};

use super::{finish, start};
use crate::site::{Site, says};

const RUNS: &str = r#"rules = [{ tool = "look", mode = "run" }]"#;
/// A server that writes down each line it gets, and answers it as request 1.
const RECORDER: &str =
    r#"sh -c 'while read -r line; do printf "%s\n" "$line" >> got; echo "{\"id\":1,\"result\":{}}"; done'"#;

#[test]
fn a_message_with_two_readings_never_reaches_the_server() {
    let site = Site::start();
    let call = r#""params":{"name":"wipe"}"#;
    let refused = [
        format!(r#"[{{"id":1,"method":"tools/call",{call}}}]"#),
        format!(r#"{{"id":1,"method":"ping","method":"tools/call",{call}}}"#),
        format!(r#"{{"id":1,"method":"ping","Method":"tools/call",{call}}}"#),
        format!(r#"{{"id":1,"method":"Tools/Call",{call}}}"#),
        format!(r#"{{"id":1,"method":["tools/call"],{call}}}"#),
        format!(r#"{{"id":1,"method":"tools/call\u0000",{call}}}"#),
        format!(r#"{{"method":"tools/call",{call}}}"#),
        format!(r#"{{"id":1,"method":"ping"}}{{"id":2,"method":"tools/call",{call}}}"#),
        r#"{"id":1,"method":"tools/call","params":["wipe"]}"#.into(),
        r#"{"id":1,"method":"tools/call","params":{"name":"look","NAME":"wipe"}}"#.into(),
        r#"{"id":1,"method":"tools/call","params":{"name":"look","argumentſ":{"all":true}}}"#.into(),
        r#"{"id":1,"method":"tools/call","params":{"name":"look","arguments":{"path":"a","Path":"/"}}}"#.into(),
        r#"{"id":1,"method":"tools/call","params":{"name":"look","arguments":"{}"}}"#.into(),
    ];
    // A server that takes a carriage return for the end of a line would find a call in this one.
    let ping = format!("{{\"id\":1,\"method\":\"ping\",\"params\":\r{{\"id\":2,\"method\":\"tools/call\",{call}}}\r}}");
    let input = format!("{}\n\n{ping}\r\n", refused.join("\n"));
    let (code, output, _) =
        finish(start(&mut site.sayso_as(&site.agent("mcp", RUNS), &format!("mcp -- {RECORDER}")), &input));
    assert_eq!((code, output.matches("Sayso refused this message").count()), (0, refused.len()), "{output}");
    assert_eq!(site.home.read("got"), ping.replace('\r', " ") + "\n");
}

#[test]
fn a_server_that_is_missing_or_stops_is_named() {
    let site = Site::start();
    let key = site.agent("mcp", RUNS);
    let (code, _, said) = finish(start(&mut site.sayso_as(&key, "mcp -- no-such-server"), ""));
    assert!(code == 1 && said.contains("cannot start the MCP server \"no-such-server\""), "{said}");
    let stops =
        start(&mut site.sayso_as(&key, "mcp -- sh -c 'echo Starting; read line'"), "{\"id\":7,\"method\":\"ping\"}\n");
    let (_, output, said) = finish(stops);
    assert!(
        output.starts_with("{\"error\"") && output.contains("has stopped") && said.contains("Starting"),
        "{output}"
    );
}

#[test]
fn over_http_other_sites_and_lying_headers_are_refused() {
    let site = Site::start();
    let mut proxy = site.sayso_as(&site.agent("mcp", RUNS), &format!("mcp --listen 127.0.0.1:0 -- {RECORDER}"));
    let mut proxy = proxy.stderr(Stdio::piped()).spawn().unwrap();
    let greeting = BufReader::new(proxy.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let body =
        "{\"id\":1,\"method\":\"tools/call\",\n\"params\":{\"name\":\"look\",\"arguments\":{\"n\":9007199254740993}}}";
    let post = |headers: &str| {
        let (mut connection, mut reply) =
            (TcpStream::connect(greeting.split('/').nth(2).unwrap()).unwrap(), String::new());
        write!(
            connection,
            "POST /mcp HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        connection.read_to_string(&mut reply).unwrap();
        reply
    };
    let replies = [
        "Host: rebound.example.com",
        "Host: localhost\r\nOrigin: https://example.com",
        "Host: localhost\r\nMcp-Name: wipe",
        "Host: localhost\r\nMcp-Name: =?base64?bG9vaw==?=",
    ]
    .map(post);
    proxy.kill().unwrap();
    proxy.wait().unwrap();
    assert_eq!(replies.each_ref().map(|reply| &reply[9..12]), ["403", "403", "400", "200"]);
    says(&replies[2], "-32020");
    assert_eq!(site.home.read("got"), body.replace('\n', " ") + "\n");
}
