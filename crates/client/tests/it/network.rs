use std::sync::Arc;

use sayso_client::{Client, Error, Export};
use sayso_core::{audit::ExportFilter, problem::Code, request::Submission};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpListener,
    sync::mpsc,
};

/// Answers each connection with the next of `replies` and hangs up. The receiver gets each call's first line.
async fn scripted(replies: Vec<String>) -> (Client, mpsc::UnboundedReceiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let client = Client::new(&format!("http://{}/prefix/", listener.local_addr().unwrap()), "token").unwrap();
    let (seen, calls) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        for reply in replies {
            let (mut stream, mut call) = (listener.accept().await.unwrap().0, [0; 4096]);
            let length = stream.read(&mut call).await.unwrap();
            let _ = seen.send(String::from_utf8_lossy(&call[..length]).lines().next().unwrap().into());
            stream.write_all(reply.as_bytes()).await.unwrap();
        }
    });
    (client, calls)
}

fn reply(head: &str, body: &str) -> String {
    format!("HTTP/1.1 {head}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len())
}

#[tokio::test]
async fn each_failure_names_its_cause() {
    for (given, transient, cause) in [
        (reply("200 OK", "<html>"), false, "is not JSON"),
        (reply("200 OK", r#"{"run": true}"#), false, "another shape"),
        (reply("502 Bad Gateway", "<html>"), true, "HTTP 502 Bad Gateway"),
        (reply("302 Found\r\nlocation: /login", ""), false, "redirects to \"/login\""),
        (
            reply("403 Forbidden", &serde_json::to_string(&Code::Forbidden.because("not you")).unwrap()),
            false,
            "not you",
        ),
        ("HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\n{".into(), true, "the connection broke"),
        (String::new(), true, "the connection broke"),
    ] {
        let error = scripted(vec![given]).await.0.with_retries(0).me().await.unwrap_err();
        assert!(error.to_string().contains(cause) && error.is_transient() == transient, "{error}");
    }
}

#[tokio::test]
async fn a_lost_reply_is_asked_for_again_only_when_that_is_safe() {
    for (key, attempts) in [(None, 1), (Some("k".into()), 3)] {
        let (client, calls) = scripted(vec![String::new(); 5]).await;
        assert!(client.submit(&Submission { key, ..Submission::default() }).await.is_err());
        assert_eq!(calls.len(), attempts);
    }
}

#[tokio::test]
async fn names_stay_one_segment_and_calls_stay_inside_the_api() {
    let (client, mut calls) =
        scripted(vec![reply("204 No Content", ""), reply("200 OK\r\netag: \"3\"", "10.50")]).await;
    client.remove_agent("a/../b?c#d").await.unwrap();
    assert_eq!(calls.recv().await.unwrap(), "DELETE /prefix/v1/agents/a%2F..%2Fb%3Fc%23d HTTP/1.1");
    let reply = client.call("GET", "/v1/audit?limit=1", None, None).await.unwrap();
    assert_eq!((reply.status, reply.etag.as_deref(), reply.body.as_str()), (200, Some("\"3\""), "10.50"));
    for path in ["/v1/../../other", "/v1/%2e%2e/x", "@example.com/v1/me", "/metrics"] {
        assert!(matches!(client.call("GET", path, None, None).await, Err(Error::Setup(_))), "{path}");
    }
    assert!(matches!(client.remove_agent("..").await, Err(Error::Setup(_))));
}

#[tokio::test]
async fn an_export_that_is_cut_short_leaves_the_old_file() {
    let cut = "HTTP/1.1 200 OK\r\nsayso-rows: 2\r\ntransfer-encoding: chunked\r\n\r\n2\r\na\n\r\n";
    let (client, _) = scripted(vec![cut.into()]).await;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "old").unwrap();
    assert!(client.export_to_file(Export::Ledger, &ExportFilter::default(), file.path(), drop).await.is_err());
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "old");
}

#[tokio::test]
async fn an_unknown_authority_is_not_taken_for_an_outage() {
    use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};

    let make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout /dev/stdout -subj /CN=test \
                -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    let pem = std::process::Command::new("openssl").args(make.split(' ')).output().unwrap().stdout;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let client = Client::new(&format!("https://{}", listener.local_addr().unwrap()), "token").unwrap();
    let (certificate, key) =
        (CertificateDer::from_pem_slice(&pem).unwrap(), PrivateKeyDer::from_pem_slice(&pem).unwrap());
    let config =
        rustls::ServerConfig::builder_with_provider(rustls::crypto::CryptoProvider::get_default().unwrap().clone());
    let config = config
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate], key)
        .unwrap();
    tokio::spawn(
        async move { tokio_rustls::TlsAcceptor::from(Arc::new(config)).accept(listener.accept().await?.0).await },
    );

    let error = client.me().await.unwrap_err();
    assert!(matches!(error, Error::Certificate { .. }) && !error.is_transient(), "{error}");
    assert!(error.to_string().contains("its authority is unknown"), "{error}");
}
