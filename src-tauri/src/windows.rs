//! Creates, shows, hides and destroys the two windows.

use std::{thread, time::Duration};

use parking_lot::Mutex;
use sayso_inbox::{Inbox, api::Window, shell::Presence};
use tauri::{
    AppHandle, Manager, Monitor, PhysicalPosition, PhysicalSize, WebviewUrl, WebviewWindow, WebviewWindowBuilder,
    WindowEvent, webview::PageLoadEvent,
};

use crate::{
    desktop::log,
    placement::{self, Area},
    tray,
};

const POPUP_SIZE: (f64, f64) = (420.0, 600.0);

#[derive(Default)]
pub struct Windows {
    states: Mutex<[State; 2]>,
    /// Where the tray icon was last clicked, for systems that do not say where it is.
    pub clicked: Mutex<Option<(f64, f64)>>,
}

#[derive(Clone, Copy, Default)]
struct State {
    wanted: Presence,
    /// A window is shown only once its page has loaded, so that it never flashes white.
    loaded: bool,
    /// Whether it has had the focus since it was last shown.
    focused: bool,
}

pub fn label(window: Window) -> &'static str {
    match window {
        Window::Popup => "popup",
        Window::Main => "main",
    }
}

/// Changes a window's state, and returns it as it then is.
fn update(app: &AppHandle, window: Window, change: impl FnOnce(&mut State)) -> State {
    let windows = app.state::<Windows>();
    let state = &mut windows.states.lock()[window as usize];
    change(state);
    *state
}

/// It blocks, and must not be called on the main thread.
pub fn present(app: &AppHandle, window: Window, wanted: Presence) -> tauri::Result<()> {
    let state = update(app, window, |state| {
        state.focused &= wanted == Presence::Shown;
        state.loaded &= wanted != Presence::Gone;
        state.wanted = wanted;
    });
    #[cfg(target_os = "macos")]
    if window == Window::Main {
        use tauri::ActivationPolicy::{Accessory, Regular};
        app.set_activation_policy(if wanted == Presence::Shown { Regular } else { Accessory })?;
    }
    match (app.get_webview_window(label(window)), wanted) {
        (None, Presence::Gone) => Ok(()),
        (None, _) => create(app, window),
        (Some(view), Presence::Gone) => destroy(&view),
        (Some(view), Presence::Warm) => view.hide(),
        (Some(view), Presence::Shown) if state.loaded => show(&view, window),
        (Some(_), Presence::Shown) => Ok(()),
    }
}

fn create(app: &AppHandle, window: Window) -> tauri::Result<()> {
    let builder = WebviewWindowBuilder::new(app, label(window), WebviewUrl::default())
        .visible(false)
        // A hidden window can take the focus on Windows, and on Linux one that is made without it never gets it.
        .focused(cfg!(target_os = "linux"))
        .disable_drag_drop_handler()
        .general_autofill_enabled(false)
        .on_navigation(|url| url.scheme() == "tauri" || url.host_str() == Some("tauri.localhost"))
        .on_page_load(move |view, page| {
            let finished = page.event() == PageLoadEvent::Finished;
            if finished && update(view.app_handle(), window, |state| state.loaded = true).wanted == Presence::Shown {
                tauri::async_runtime::spawn_blocking(move || log(show(&view, window)));
            }
        });
    let builder = match window {
        Window::Popup => builder
            .title("Sayso requests")
            .inner_size(POPUP_SIZE.0, POPUP_SIZE.1)
            .decorations(false)
            .always_on_top(true)
            .visible_on_all_workspaces(true)
            .skip_taskbar(true),
        Window::Main => {
            builder.title("Sayso").inner_size(1120.0, 740.0).min_inner_size(760.0, 520.0).prevent_overflow().center()
        }
    };
    builder.build().map(drop)
}

fn show(view: &WebviewWindow, window: Window) -> tauri::Result<()> {
    // A card never moves under the pointer.
    if window == Window::Popup && !view.is_visible()? {
        place(view)?;
    }
    bring_forward(view)
}

#[cfg(not(target_os = "linux"))]
fn bring_forward(view: &WebviewWindow) -> tauri::Result<()> {
    view.show()?;
    view.unminimize()?;
    view.set_focus()
}

/// The user's click went to the panel or the notification service, so the window manager would take this window for
/// one that steals the focus, unless it is given the present time.
#[cfg(target_os = "linux")]
fn bring_forward(view: &WebviewWindow) -> tauri::Result<()> {
    use gtk::prelude::*;

    let own = view.clone();
    view.run_on_main_thread(move || {
        let Ok(window) = own.gtk_window() else { return };
        window.realize();
        let x11 = window.window().and_then(|window| window.downcast::<gdkx11::X11Window>().ok());
        let now = x11.map_or(0, |x11| gdkx11::x11_get_server_time(&x11));
        window.children().iter().for_each(WidgetExt::show_all);
        // The first call shows it, and only the second asks for the focus, which a popup is not given unasked.
        window.present_with_time(now);
        window.present_with_time(now);
    })
}

fn place(popup: &WebviewWindow) -> tauri::Result<()> {
    let app = popup.app_handle();
    let icon = tray::position(app).or(*app.state::<Windows>().clicked.lock());
    let holds = |monitor: &&Monitor| {
        let area = area(*monitor.position(), *monitor.size());
        icon.is_some_and(|(x, y)| {
            (0.0..area.width).contains(&(x - area.x)) && (0.0..area.height).contains(&(y - area.y))
        })
    };
    let monitors = app.available_monitors()?;
    let (primary, own) = (app.primary_monitor()?, monitors.iter().find(holds));
    let Some(monitor) = own.or(primary.as_ref()).or(monitors.first()) else { return Ok(()) };
    let (work, scale) = (area(monitor.work_area().position, monitor.work_area().size), monitor.scale_factor());
    let icon =
        own.and(icon).unwrap_or_else(|| placement::likely_icon(area(*monitor.position(), *monitor.size()), work));
    let place = placement::popup(icon, work, (POPUP_SIZE.0 * scale, POPUP_SIZE.1 * scale), 8.0 * scale);
    let (position, size) = (PhysicalPosition::new(place.x, place.y), PhysicalSize::new(place.width, place.height));
    // Windows counts physical pixels across monitors. The others would scale them by the monitor that it is leaving.
    if cfg!(windows) {
        popup.set_position(position)?;
        return popup.set_size(size);
    }
    popup.set_position(position.to_logical::<f64>(scale))?;
    let size = size.to_logical::<f64>(scale);
    // A tiling window manager lets a window of one fixed size float.
    popup.set_min_size(Some(size))?;
    popup.set_max_size(Some(size))?;
    popup.set_size(size)
}

fn area(position: PhysicalPosition<i32>, size: PhysicalSize<u32>) -> Area {
    Area { x: position.x.into(), y: position.y.into(), width: size.width.into(), height: size.height.into() }
}

fn destroy(view: &WebviewWindow) -> tauri::Result<()> {
    view.destroy()?;
    // Its label is free for the next window only once the event loop has seen it go.
    wait_until(|| view.app_handle().get_webview_window(view.label()).is_none());
    #[cfg(target_os = "linux")]
    if view.app_handle().webview_windows().is_empty() {
        crate::webkit::end_network_process();
    }
    sayso_server::return_free_memory();
    Ok(())
}

/// Blocks for three seconds at most.
pub fn wait_until(is_done: impl Fn() -> bool) {
    (0..300).take_while(|_| !is_done()).for_each(|_| thread::sleep(Duration::from_millis(10)));
}

pub fn on_event(native: &tauri::Window, event: &WindowEvent) {
    let app = native.app_handle();
    let window = if native.label() == label(Window::Popup) { Window::Popup } else { Window::Main };
    let has_left = match event {
        WindowEvent::CloseRequested { api, .. } => {
            api.prevent_close();
            true
        }
        WindowEvent::Focused(focused) if window == Window::Popup => {
            let mut had_focus = false;
            update(app, window, |state| had_focus = std::mem::replace(&mut state.focused, *focused));
            had_focus && !focused
        }
        _ => false,
    };
    if let Some(inbox) = app.try_state::<Inbox>().filter(|_| has_left) {
        inbox.left(window);
    }
}
