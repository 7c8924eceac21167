//! Orders two things through `sayso` and the words that it is given.

use rmcp::{ServiceExt, transport::TokioChildProcess};
use serde_json::{from_value, json, to_value};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut proxy = tokio::process::Command::new("sayso");
    proxy.args(std::env::args().skip(1));
    let client = ().serve(TokioChildProcess::new(proxy)?).await?;
    for item in ["gold", "tea"] {
        let result = client.call_tool(from_value(json!({"name": "order", "arguments": {"item": item}}))?).await?;
        let text = to_value(&result.content)?[0]["text"].clone();
        println!("{} {}", result.is_error == Some(true), text.as_str().unwrap_or_default());
    }
    client.cancel().await?;
    Ok(())
}
