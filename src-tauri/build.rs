//! Builds the UI into the program, so that `cargo run` and `cargo install` are enough.

use std::{env, error::Error, fs, path::PathBuf, process::Command};

fn main() -> Result<(), Box<dyn Error>> {
    let built = PathBuf::from(env::var("OUT_DIR")?).join("ui");
    fs::create_dir_all(&built)?;
    println!("cargo:rerun-if-env-changed=CLIPPY_ARGS");
    // Linting makes no program, and so needs no UI.
    if env::var_os("CLIPPY_ARGS").is_none() {
        for source in ["src", "index.html", "package-lock.json", "vite.config.js", "../icons/app.svg"] {
            println!("cargo:rerun-if-changed=ui/{source}");
        }
        let modified = |path| fs::metadata(path).and_then(|file| file.modified()).ok();
        if modified("ui/node_modules/.package-lock.json") < modified("ui/package-lock.json") {
            npm(&["ci", "--include=dev", "--no-audit", "--no-fund"])?;
        }
        npm(&["run", "build", "--", "--emptyOutDir", "--outDir", &built.to_string_lossy()])?;
    }
    // In a list, since a Windows path by itself would be read as a URL.
    let given = env::var("TAURI_CONFIG").map_or(Ok(serde_json::json!({})), |config| serde_json::from_str(&config));
    let mut config = given?;
    config["build"]["frontendDist"] = serde_json::json!([built]);
    println!("cargo:rustc-env=TAURI_CONFIG={config}");

    println!("cargo:rerun-if-changed=src-tauri/capabilities");
    Ok(tauri_build::try_build(tauri_build::Attributes::new().capabilities_path_pattern("src-tauri/capabilities/*"))?)
}

fn npm(arguments: &[&str]) -> Result<(), Box<dyn Error>> {
    let npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" }).args(arguments).current_dir("ui").status();
    match npm.map_err(|error| format!("building the UI needs Node.js and npm: {error}"))? {
        status if status.success() => Ok(()),
        status => Err(format!("npm {} failed in ui/: {status}", arguments.join(" ")).into()),
    }
}
