//! Keeps WebKitGTK from holding memory that an app of text, mostly without a window, has no use for.

use std::{env, ffi::c_void, fs, ptr};

use libc::{c_char, c_int, pid_t};

use crate::windows::wait_until;

/// Text needs no GPU. Without one a webview takes far less memory, and a hidden one appears ten times as fast.
///
/// # Safety
///
/// It changes the environment, so no other thread may have been started.
pub unsafe fn draw_without_gpu() {
    const SWITCH: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
    const DRIVERS: &str = "__EGL_VENDOR_LIBRARY_FILENAMES";
    if env::var_os(SWITCH).is_some_and(|chosen| chosen == "0") {
        return;
    }
    let drivers = env::var_os(DRIVERS);
    // WebKit would still load the graphics drivers here, 25 MiB that never unload. EGL reads its list of them once, so
    // it is shown an empty one now. Our children must not inherit that: a webview's own process aborts without EGL.
    // SAFETY: the caller vouches for the environment, and the function's type is the one in egl.h.
    unsafe {
        env::set_var(SWITCH, "1");
        env::set_var(DRIVERS, "");
        let query = libc::dlsym(libc::RTLD_DEFAULT, c"eglQueryString".as_ptr());
        if let Some(query) = std::mem::transmute::<*mut c_void, Option<QueryString>>(query) {
            query(ptr::null_mut(), EGL_EXTENSIONS);
        }
        match drivers {
            Some(drivers) => env::set_var(DRIVERS, drivers),
            None => env::remove_var(DRIVERS),
        }
    }
}

type QueryString = unsafe extern "C" fn(display: *mut c_void, name: c_int) -> *const c_char;
const EGL_EXTENSIONS: c_int = 0x3055;

/// WebKit's network process outlives the last webview, and there is no call to end it. It holds nothing of ours, and
/// the next webview starts another. It blocks.
pub fn end_network_process() {
    // A webview's process that lost it would have it started again.
    wait_until(|| children("WebKitWebProces").is_empty());
    for child in children("WebKitNetworkPr") {
        // SAFETY: it touches no memory.
        unsafe { libc::kill(child, libc::SIGTERM) };
    }
    wait_until(|| children("WebKitNetworkPr").is_empty());
}

/// This process's children of a name, which Linux cuts to 15 bytes.
fn children(name: &str) -> Vec<pid_t> {
    let threads = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let listed: String = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    let is_named = |child: &pid_t| fs::read_to_string(format!("/proc/{child}/comm")).is_ok_and(|it| it.trim() == name);
    listed.split_whitespace().filter_map(|child| child.parse().ok()).filter(is_named).collect()
}
