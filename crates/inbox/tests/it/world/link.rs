//! The network between a desktop and its server, which a test can spoil.

use std::{net::SocketAddr, sync::Arc};

use parking_lot::Mutex;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};
use tokio_util::sync::CancellationToken;

/// The server is under a path prefix, as behind an office's proxy.
const PREFIX: &str = "/tools/sayso";

#[derive(Default)]
struct Wire {
    upstream: Option<SocketAddr>,
    /// Connections with a lower number carry nothing more, and stay open.
    silent_below: usize,
    connections: usize,
    lose_decision_replies: bool,
    cut: CancellationToken,
}

#[derive(Clone)]
pub struct Link {
    pub url: String,
    wire: Arc<Mutex<Wire>>,
}

impl Link {
    pub async fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let link = Self { url: format!("http://{}{PREFIX}", listener.local_addr().unwrap()), wire: Arc::default() };
        let own = link.clone();
        tokio::spawn(async move {
            while let Ok((near, _)) = listener.accept().await {
                let cut = own.wire.lock().cut.clone();
                tokio::spawn(cut.run_until_cancelled_owned(own.clone().carry(near)));
            }
        });
        link
    }

    /// Breaks every connection, and leads new ones to `upstream`.
    pub fn lead_to(&self, upstream: Option<SocketAddr>) {
        let mut wire = self.wire.lock();
        wire.upstream = upstream;
        std::mem::take(&mut wire.cut).cancel();
    }

    pub fn go_silent(&self) {
        let mut wire = self.wire.lock();
        wire.silent_below = wire.connections + 1;
    }

    /// Decisions arrive, and then the whole link goes down before any reply.
    pub fn lose_decision_replies(&self, lose: bool) {
        self.wire.lock().lose_decision_replies = lose;
    }

    async fn carry(self, mut near: TcpStream) -> Option<()> {
        let (upstream, number) = {
            let mut wire = self.wire.lock();
            wire.connections += 1;
            (wire.upstream?, wire.connections)
        };
        let mut far = TcpStream::connect(upstream).await.ok()?;
        near.set_nodelay(true).and(far.set_nodelay(true)).ok()?;
        let (mut up, mut down, mut losing) = (vec![0; 1 << 16], vec![0; 1 << 16], false);
        loop {
            tokio::select! {
                read = near.read(&mut up) => {
                    let sent = str::from_utf8(&up[..read.ok().filter(|read| *read > 0)?]).ok()?.replacen(PREFIX, "", 1);
                    if sent.contains("/decision ") && self.wire.lock().lose_decision_replies {
                        losing = true;
                        self.go_silent();
                    }
                    if losing || number >= self.wire.lock().silent_below {
                        far.write_all(sent.as_bytes()).await.ok()?;
                    }
                }
                read = far.read(&mut down) => {
                    let read = read.ok().filter(|read| *read > 0)?;
                    if losing {
                        self.lead_to(None);
                    } else if number >= self.wire.lock().silent_below {
                        near.write_all(&down[..read]).await.ok()?;
                    }
                }
            }
        }
    }
}
