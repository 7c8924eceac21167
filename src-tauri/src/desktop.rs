//! The desktop as the inbox sees it, by way of Tauri and its plugins.

use std::path::PathBuf;

use parking_lot::Mutex;
use sayso_inbox::{
    api::{Snapshot, Window},
    shell::{Desktop, Done, Presence, Tray},
};
use tauri::{AppHandle, Emitter, Manager};
use tauri_plugin_autostart::ManagerExt;
use tauri_plugin_dialog::DialogExt;
use tauri_plugin_global_shortcut::{GlobalShortcutExt, Shortcut, ShortcutState};

use crate::{notifications, tray, windows, with_inbox};

pub struct Tauri {
    app: AppHandle,
    /// The shortcut in force, unless this system has none.
    shortcut: Done<Mutex<Option<Shortcut>>>,
}

impl Tauri {
    pub fn new(app: AppHandle) -> Self {
        let shortcuts = tauri_plugin_global_shortcut::Builder::new().with_handler(|app, _, event| {
            if event.state == ShortcutState::Pressed {
                with_inbox(app, async |inbox| inbox.toggle_popup());
            }
        });
        let shortcut = app.plugin(shortcuts.build()).map(|()| Mutex::default()).map_err(words);
        Self { app, shortcut }
    }
}

impl Desktop for Tauri {
    fn publish(&self, snapshot: &Snapshot) {
        log(self.app.emit("snapshot", snapshot));
    }

    fn set_tray(&self, state: &Tray) {
        log(tray::set(&self.app, state));
    }

    fn present(&self, window: Window, presence: Presence) {
        log(windows::present(&self.app, window, presence));
    }

    fn set_shortcut(&self, keys: Option<&str>) -> Done {
        let new = keys
            .map(|keys| keys.parse::<Shortcut>().map_err(|_| format!("{keys:?} does not name keys")))
            .transpose()?;
        if new.is_some_and(|new| (new.mods - tauri_plugin_global_shortcut::Modifiers::SHIFT).is_empty()) {
            return Err("without Control, Alt or Command it would take a key from every other program".into());
        }
        let mut current = match &self.shortcut {
            Ok(current) => current.lock(),
            Err(why) => return new.map_or(Ok(()), |_| Err(why.clone())),
        };
        if *current != new {
            let shortcuts = self.app.global_shortcut();
            new.map(|new| shortcuts.register(new))
                .transpose()
                .map_err(|error| format!("another program may have it: {error}"))?;
            std::mem::replace(&mut *current, new).map(|old| shortcuts.unregister(old)).transpose().map_err(words)?;
        }
        Ok(())
    }

    fn set_start_at_login(&self, start: bool) -> Done {
        let launcher = self.app.autolaunch();
        if start { launcher.enable() } else { launcher.disable() }.map_err(words)
    }

    fn has_tray(&self) -> bool {
        tray::has_host()
    }

    fn check_notifications(&self) -> Done {
        notifications::check()
    }

    fn open_link(&self, url: &str) -> Done {
        tauri_plugin_opener::open_url(url, None::<&str>).map_err(words)
    }

    fn save_as(&self, name: &str) -> Option<PathBuf> {
        let mut dialog = self.app.dialog().file().set_title("Export").set_file_name(name);
        if let Some(folder) = dirs::download_dir().or_else(dirs::home_dir) {
            dialog = dialog.set_directory(folder);
        }
        if let Some(main) = self.app.get_webview_window(windows::label(Window::Main)) {
            dialog = dialog.set_parent(&main);
        }
        dialog.blocking_save_file()?.into_path().ok()
    }

    fn exit(&self) {
        self.app.exit(0);
    }
}

pub fn words(error: impl ToString) -> String {
    error.to_string()
}

pub fn log(done: tauri::Result<()>) {
    done.unwrap_or_else(|error| tracing::warn!("the desktop refused a change: {error}"));
}
