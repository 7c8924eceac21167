//! What no official client would send. Those clients are in tests/mcp.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Command, Stdio},
};

use super::{finish, start};
use crate::site::{Run, Site, says};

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
fn more_calls_are_held_than_the_usual_limit_of_open_files_and_each_is_cancelled_by_its_id() {
    let site = Site::start();
    let template = site.sayso_as(&site.agent("mcp", RUNS), "mcp");
    let mut proxy = Command::new("sh");
    proxy.args(["-c", r#"ulimit -Sn 32; exec "$0" mcp -- cat"#]).arg(template.get_program());
    proxy.envs(template.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let mut proxy = proxy.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let mut input = proxy.stdin.take().unwrap();
    for id in 0..40 {
        writeln!(input, r#"{{"id":{id},"method":"tools/call","params":{{"name":"wipe-{id}"}}}}"#).unwrap();
        site.find("pending", &format!("wipe-{id}"));
    }
    writeln!(input, r#"{{"method":"notifications/cancelled","params":{{"requestId":7}}}}"#).unwrap();
    assert_eq!(site.find("withdrawn", "wipe")["tool"], "wipe-7");
    assert_eq!(site.sayso("list --limit 100").json()["requests"].as_array().unwrap().len(), 39);
    drop(input);
    proxy.wait().unwrap();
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
fn over_http_strangers_other_sites_and_lying_headers_are_refused() {
    let site = Site::start();
    let mut proxy = site.sayso_as(&site.agent("mcp", RUNS), &format!("mcp --listen 127.0.0.1:0 -- {RECORDER}"));
    let mut proxy = proxy.stderr(Stdio::piped()).spawn().unwrap();
    let greeting = BufReader::new(proxy.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let body =
        "{\"id\":1,\"method\":\"tools/call\",\n\"params\":{\"name\":\"look\",\"arguments\":{\"n\":9007199254740993}}}";
    let secret = greeting.split('/').nth(3).unwrap();
    let post = |(path, headers): (&str, &str)| {
        let (mut connection, mut reply) =
            (TcpStream::connect(greeting.split('/').nth(2).unwrap()).unwrap(), String::new());
        write!(
            connection,
            "POST /{path}/mcp HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        connection.read_to_string(&mut reply).unwrap();
        reply
    };
    let replies = [
        (secret, "Host: rebound.example.com"),
        (secret, "Host: localhost\r\nOrigin: https://example.com"),
        (secret, "Host: localhost\r\nMcp-Name: wipe"),
        ("", "Host: localhost"),
        (&secret[1..], "Host: localhost\r\nAuthorization: Bearer "),
        (secret, "Host: localhost\r\nMcp-Name: =?base64?bG9vaw==?="),
    ]
    .map(post);
    proxy.kill().unwrap();
    proxy.wait().unwrap();
    assert_eq!(replies.each_ref().map(|reply| &reply[9..12]), ["403", "403", "400", "403", "403", "200"]);
    says(&replies[2], "-32020");
    says(&replies[3], "lacks the proxy's secret");
    assert_eq!(site.home.read("got"), body.replace('\n', " ") + "\n");
}
