//! Serving one client on standard input and output.

use std::{sync::Arc, time::Duration};

use tokio::{
    io::{AsyncWriteExt, BufReader},
    sync::mpsc,
};
use tokio_util::task::TaskTracker;

use super::{
    Proxy, Upstream,
    exchange::{Exchange, Line, Part, Sink, next_line, text},
    message::{INVALID_REQUEST, Message, one_line, refusal},
};
use crate::{Error, Result, json::MESSAGE_BYTES, pipes};

/// How long the calls that are running may still take once the client has closed its side.
const LAST_ANSWERS: Duration = Duration::from_secs(5);

pub(super) async fn serve(proxy: &Arc<Proxy>, stopped: impl Future<Output = ()>) -> Result<()> {
    let (sink, mut parts) = Sink::new();
    let child = match &proxy.upstream {
        Upstream::Command(sessions) => Some(sessions.start("", false)?),
        _ => None,
    };
    child.iter().for_each(|child| child.listen(sink.clone()));
    let server_ended = async {
        match &child {
            Some(child) => child.stopped.cancelled().await,
            None => std::future::pending().await,
        }
    };
    let exchanges = TaskTracker::new();
    let serving = async {
        let ended = tokio::select! {
            () = read(proxy, &sink, &exchanges) => Ok(LAST_ANSWERS),
            () = stopped => Ok(Duration::ZERO),
            () = server_ended => Err(Error::Unusable("the MCP server has stopped".into())),
        };
        proxy.closing.cancel();
        exchanges.close();
        let _ = tokio::time::timeout(*ended.as_ref().unwrap_or(&LAST_ANSWERS), exchanges.wait()).await;
        // An event with no data marks the end, behind all that is still to be written.
        sink.send(Part::Response(sse_stream::Sse::default()));
        ended.map(drop)
    };
    let writing = async {
        write(&mut parts).await;
        parts.close();
    };
    tokio::join!(serving, writing).0
}

async fn read(proxy: &Arc<Proxy>, sink: &Sink, exchanges: &TaskTracker) {
    let mut stdin = BufReader::with_capacity(1 << 16, pipes::stdin());
    while let Some(line) = next_line(&mut stdin).await {
        let message = match line {
            Line::Whole(line) => Message::parse(&line),
            Line::TooLong => {
                Err(refusal(None, INVALID_REQUEST, &format!("it is past the limit of {} MiB", MESSAGE_BYTES >> 20)))
            }
        };
        let message = match message {
            Ok(message) => message,
            Err(refusal) => {
                sink.respond(refusal);
                continue;
            }
        };
        proxy.learn_patience(&message);
        let shakes_hands = matches!(message.method.as_str(), "initialize" | "notifications/initialized");
        let is_connected = message.method == "notifications/initialized";
        let exchange = proxy.clone().handle(Exchange { message, headers: None, sink: sink.clone() });
        // Over HTTP, messages can overtake each other, and nothing may overtake the handshake.
        if !shakes_hands || !matches!(proxy.upstream, Upstream::Remote(_)) {
            exchanges.spawn(exchange);
            continue;
        }
        exchange.await;
        let (proxy, sink) = (proxy.clone(), sink.clone());
        tokio::spawn(async move {
            if let (Upstream::Remote(remote), true) = (&proxy.upstream, is_connected) {
                remote.listen(&sink).await;
            }
        });
    }
}

async fn write(parts: &mut mpsc::UnboundedReceiver<Part>) -> Option<()> {
    let mut stdout = pipes::stdout();
    loop {
        match parts.recv().await? {
            Part::Response(event) if event.data.is_none() => return None,
            Part::Event(event) | Part::Response(event) if !text(&event).trim().is_empty() => {
                stdout.write_all((one_line(text(&event)) + "\n").as_bytes()).await.ok()?;
                stdout.flush().await.ok()?;
            }
            _ => {}
        }
    }
}
