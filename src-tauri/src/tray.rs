//! The tray icon and its menu.

use std::sync::LazyLock;

use sayso_inbox::{
    Inbox,
    api::{Place, Window},
    shell::{Tray, TrayState},
};
use tauri::{
    AppHandle, Manager, Wry,
    image::Image,
    menu::{CheckMenuItem, Menu, MenuBuilder, MenuItem},
    tray::{MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent},
};

use crate::{windows::Windows, with_inbox};

const ID: &str = "sayso";

/// A column of squares: idle, offline, signed out, then waiting and blocking, each from 1 to 9 and "9+", and then
/// those twenty again with a warning sign.
static ICONS: LazyLock<Option<Image<'static>>> = LazyLock::new(|| {
    let column: &[u8] = match cfg!(target_os = "macos") {
        true => include_bytes!("../../icons/tray-template.png"),
        false => include_bytes!("../../icons/tray.png"),
    };
    Image::from_bytes(column).ok()
});

fn icon(tray: &Tray) -> Option<Image<'static>> {
    let counted = tray.count.clamp(1, 10) + if tray.troubled { 20 } else { 0 };
    let index = match tray.state {
        TrayState::Idle => 0,
        TrayState::Offline => 1,
        TrayState::SignedOut => 2,
        TrayState::Waiting => 2 + counted,
        TrayState::Blocking => 12 + counted,
    };
    let column = ICONS.as_ref()?;
    let side = column.width();
    Some(Image::new(column.rgba().chunks((side * side * 4) as usize).nth(index)?, side, side))
}

pub fn set(app: &AppHandle, tray: &Tray) -> tauri::Result<()> {
    let shown = match app.tray_by_id(ID) {
        Some(shown) => shown,
        None => TrayIconBuilder::with_id(ID)
            .show_menu_on_left_click(false)
            .on_tray_icon_event(on_click)
            .on_menu_event(|app, event| with_inbox(app, |inbox| choose(inbox, event.id.0)))
            .build(app)?,
    };
    if cfg!(target_os = "macos") { shown.set_icon_templated(icon(tray)) } else { shown.set_icon(icon(tray)) }?;
    shown.set_tooltip(Some(format!("Sayso: {}", tray.status)))?;
    shown.set_menu(Some(menu(app, tray)?))
}

fn menu(app: &AppHandle, tray: &Tray) -> tauri::Result<Menu<Wry>> {
    // A single & would mark a mnemonic.
    let literal = |label: &str| label.replace('&', "&&");
    let mut menu = MenuBuilder::new(app).item(&MenuItem::new(app, literal(&tray.status), false, None::<&str>)?);
    for item in &tray.items {
        menu = menu.text(serde_json::to_string(&item.target)?, literal(&item.label));
    }
    if tray.count > tray.items.len() {
        menu = menu.text("more", format!("{} more…", tray.count - tray.items.len()));
    }
    let pause = CheckMenuItem::with_id(app, "pause", "Pause notifications", true, tray.paused, None::<&str>)?;
    menu.separator()
        .text("open", "Open Sayso")
        .item(&pause)
        .text("settings", "Settings")
        .separator()
        .text("quit", "Quit")
        .build()
}

async fn choose(inbox: Inbox, item: String) {
    match (item.as_str(), serde_json::from_str(&item)) {
        (_, Ok(target)) => inbox.visit(Window::Popup, Place::Request { target, reject: false }),
        ("open" | "more", _) => inbox.visit(Window::Main, Place::Inbox),
        ("settings", _) => inbox.visit(Window::Main, Place::Settings),
        ("pause", _) => inbox.toggle_notifications().await,
        ("quit", _) => inbox.ask_to_quit().await,
        _ => {}
    }
}

fn on_click(icon: &TrayIcon, event: TrayIconEvent) {
    if let TrayIconEvent::Click { button: MouseButton::Left, button_state: MouseButtonState::Up, position, .. } = event
    {
        // Some panels do not say where the click was, and give the origin.
        *icon.app_handle().state::<Windows>().clicked.lock() = Some(position.into()).filter(|at| *at != (0.0, 0.0));
        with_inbox(icon.app_handle(), async |inbox| inbox.toggle_popup());
    }
}

/// The middle of the icon, on the systems that say where it is.
pub fn position(app: &AppHandle) -> Option<(f64, f64)> {
    let rect = app.tray_by_id(ID)?.rect().ok()??;
    let (corner, size) = (rect.position.to_physical::<f64>(1.0), rect.size.to_physical::<f64>(1.0));
    Some((corner.x + size.width / 2.0, corner.y + size.height / 2.0))
}

/// An icon is accepted even when nothing is there to show it.
#[cfg(target_os = "linux")]
pub fn has_host() -> bool {
    const WATCHER: &str = "org.kde.StatusNotifierWatcher";
    let ask = || {
        let bus = zbus::blocking::Connection::session()?;
        zbus::blocking::Proxy::new(&bus, WATCHER, "/StatusNotifierWatcher", WATCHER)?
            .get_property("IsStatusNotifierHostRegistered")
    };
    ask().unwrap_or(false)
}

#[cfg(not(target_os = "linux"))]
pub fn has_host() -> bool {
    true
}
