//! The shell around the inbox: the tray, the windows, and adapters for the system's services. It decides nothing.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod desktop;
mod local_server;
mod notifications;
mod placement;
mod tokens;
mod tray;
#[cfg(target_os = "linux")]
mod webkit;
mod windows;

use std::{error::Error, process::ExitCode};

use clap::Parser;
use sayso_client::Profiles;
use sayso_inbox::{Cause, Failure, Inbox, api::Command, shell::Shell};
use tauri::{App, AppHandle, Manager, RunEvent, State, async_runtime, ipc::Response};
use tauri_plugin_dialog::{DialogExt, MessageDialogKind};
use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

/// Starts Sayso in the tray, or shows the one that is running.
#[derive(Default, Parser)]
#[command(version)]
struct Arguments {
    /// An invite link to offer to join, or a sayso:// link
    #[arg(value_name = "INVITE")]
    link: Option<String>,
    /// Open or hide the popup; bind this to a key where Sayso's own shortcut cannot work, as on Wayland
    #[arg(long, conflicts_with = "link")]
    popup: bool,
    /// Open no window
    #[arg(long)]
    at_login: bool,
    /// The port of this computer's server when it is first set up; 0 takes any free one
    #[arg(long, env = "SAYSO_DESKTOP_PORT", default_value_t = 7296)]
    port: u16,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let ours = Targets::new().with_target("sayso", Level::WARN).with_default(Level::ERROR);
    tracing_subscriber::fmt().with_ansi(false).with_writer(std::io::stderr).finish().with(ours).init();
    run(arguments).unwrap_or_else(|error| {
        eprintln!("sayso-desktop: {error}");
        ExitCode::FAILURE
    })
}

fn run(arguments: Arguments) -> Result<ExitCode, Box<dyn Error>> {
    #[cfg(target_os = "linux")]
    prepare_linux()?;
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    async_runtime::set(runtime.handle().clone());

    let app = tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, words, _| {
            launch(app, Arguments::try_parse_from(words).unwrap_or_default(), true);
        }))
        .plugin(tauri_plugin_autostart::Builder::new().arg("--at-login").build())
        .plugin(tauri_plugin_deep_link::init())
        .plugin(tauri_plugin_dialog::init())
        .manage(windows::Windows::default())
        .manage(notifications::Showing::default())
        .on_window_event(windows::on_event)
        .invoke_handler(tauri::generate_handler![inbox])
        .setup(|app| {
            match open_inbox(app, arguments.port) {
                Ok(()) => launch(app.handle(), arguments, false),
                Err(error) => give_up(app.handle(), &format!("Sayso cannot start. {error}")),
            }
            Ok(())
        })
        .build(tauri::generate_context!())?;
    Ok(if app.run_return(on_event) == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[cfg(target_os = "linux")]
fn prepare_linux() -> Result<(), &'static str> {
    if ["DISPLAY", "WAYLAND_DISPLAY"].iter().all(|name| std::env::var_os(name).is_none_or(|value| value.is_empty())) {
        return Err("there is no display. In a terminal, use `sayso review`, or try `sayso demo`");
    }
    // SAFETY: no other thread has been started.
    unsafe { webkit::draw_without_gpu() };
    Ok(())
}

fn open_inbox(app: &mut App, port: u16) -> Result<(), Box<dyn Error>> {
    #[cfg(target_os = "macos")]
    app.set_activation_policy(tauri::ActivationPolicy::Accessory);
    let folder = dirs::data_local_dir().ok_or("This user has no home folder.")?.join("sayso").join("desktop");
    let shell = Shell {
        profiles: Profiles::of_user()?,
        device: gethostname::gethostname().to_string_lossy().into(),
        keyring: Box::new(tokens::SystemKeyring),
        notifier: Box::new(notifications::Native::new(app.handle().clone(), &folder)),
        desktop: Box::new(desktop::Tauri::new(app.handle().clone())),
        local_server: Box::new(local_server::Embedded::new(&folder, port)),
        folder,
    };
    app.manage(async_runtime::block_on(async { Inbox::open(shell) })?);

    // macOS learns of the scheme from the bundle.
    #[cfg(not(target_os = "macos"))]
    {
        use tauri_plugin_deep_link::DeepLinkExt;
        let app = app.handle().clone();
        async_runtime::spawn_blocking(move || {
            app.deep_link().register_all().map_err(|error| tracing::info!("sayso:// links are not registered: {error}"))
        });
    }
    with_inbox(app.handle(), async |inbox| {
        sayso_gate::Signals::listen().wait().await;
        inbox.quit().await.ok();
    });
    Ok(())
}

fn give_up(app: &AppHandle, message: &str) {
    eprintln!("{message}");
    let own = app.clone();
    app.dialog().message(message).title("Sayso").kind(MessageDialogKind::Error).show(move |_| own.exit(1));
}

fn launch(app: &AppHandle, arguments: Arguments, again: bool) {
    with_inbox(app, async move |inbox| {
        if arguments.popup {
            inbox.toggle_popup();
        }
        if !(again && (arguments.popup || arguments.at_login)) {
            inbox.launched(arguments.link.as_deref(), arguments.at_login, again).await;
        }
    });
}

fn on_event(app: &AppHandle, event: RunEvent) {
    match event {
        // The last window has closed, which is no reason to quit.
        RunEvent::ExitRequested { code: None, api, .. } => api.prevent_exit(),
        RunEvent::Exit => async_runtime::block_on(async {
            if let Some(inbox) = app.try_state::<Inbox>() {
                inbox.close().await;
            }
            app.state::<notifications::Showing>().gone().await;
        }),
        #[cfg(target_os = "macos")]
        RunEvent::Opened { urls } => {
            launch(app, Arguments { link: urls.first().map(ToString::to_string), ..Arguments::default() }, true)
        }
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => launch(app, Arguments::default(), true),
        _ => {}
    }
}

/// Passes an event on to the inbox, off the main thread.
fn with_inbox<F: Future<Output = ()> + Send + 'static>(app: &AppHandle, pass: impl FnOnce(Inbox) -> F) {
    if let Some(inbox) = app.try_state::<Inbox>() {
        async_runtime::spawn(pass(inbox.inner().clone()));
    }
}

/// The one command that a window has.
#[tauri::command]
async fn inbox(inbox: State<'_, Inbox>, command: serde_json::Value) -> Result<Response, Failure> {
    let invalid =
        |error: serde_json::Error| Cause::Refused(sayso_core::problem::Code::Invalid).because(error.to_string());
    let command: Command = serde_json::from_value(command).map_err(invalid)?;
    inbox.handle(command).await.map(Response::new)
}
