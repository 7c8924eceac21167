//! Accepting connections, and letting them finish at shutdown.

use std::{net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use sayso_core::problem::Code;
use tokio::net::{TcpListener, TcpSocket};
use tokio_util::task::TaskTracker;

use crate::{node::Node, store::Result};

/// Longer than the idle time of common clients and proxies, so that they are the ones to close.
const IDLE: Duration = Duration::from_secs(120);
const GRACE: Duration = Duration::from_secs(10);

pub fn bind(address: SocketAddr) -> Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows this option would let a second program take the port.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(4096)
    };
    listen().map_err(|cause| Code::Unavailable.because(format!("cannot listen on {address}: {cause}")))
}

pub async fn serve(node: Arc<Node>, listener: TcpListener) {
    let (service, connections) = (TowerToHyperService::new(super::router(node.clone())), TaskTracker::new());
    while let Some(accepted) = node.stopping.run_until_cancelled(listener.accept()).await {
        let stream = match accepted {
            Ok((stream, _)) => stream,
            Err(cause) => {
                tracing::error!(%cause, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let _ = stream.set_nodelay(true);
        let (service, stopping) = (service.clone(), node.stopping.child_token());
        connections.spawn(async move {
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(IDLE);
            let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
            if stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
            }
        });
    }
    drop(listener);
    connections.close();
    let _ = tokio::time::timeout(GRACE, connections.wait()).await;
}
