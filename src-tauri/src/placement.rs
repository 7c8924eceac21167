//! Where the popup goes, in physical pixels.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// By the tray icon at `icon`, and wholly inside `work`, the part of the monitor that panels leave free.
pub fn popup(icon: (f64, f64), work: Area, (width, height): (f64, f64), margin: f64) -> Area {
    let (width, height) = (width.min(work.width - 2.0 * margin), height.min(work.height - 2.0 * margin));
    let within = |wanted: f64, start: f64, room: f64| wanted.min(start + room - margin).max(start + margin);
    // Some panels reserve no room, so it also keeps clear of the icon itself.
    let clear = 3.0 * margin;
    let y = if icon.1 < work.y + work.height / 2.0 { icon.1 + clear } else { icon.1 - clear - height };
    let x = icon.0 - width / 2.0;
    Area { x: within(x, work.x, work.width - width), y: within(y, work.y, work.height - height), width, height }
}

/// Where the tray probably is, until its icon has been clicked: at the right-hand end of the panel.
pub fn likely_icon(monitor: Area, work: Area) -> (f64, f64) {
    let panel_below = work.y <= monitor.y && work.height < monitor.height;
    (monitor.x + monitor.width, if panel_below { monitor.y + monitor.height } else { monitor.y })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn area([x, y, width, height]: [i32; 4]) -> Area {
        Area { x: x.into(), y: y.into(), width: width.into(), height: height.into() }
    }

    fn check(icon: (f64, f64), work: [i32; 4], expected: [i32; 4]) {
        assert_eq!(popup(icon, area(work), (420.0, 600.0), 8.0), area(expected));
    }

    #[test]
    fn the_popup_is_by_the_icon_and_wholly_on_its_monitor() {
        check((1000.0, 12.0), [0, 30, 1920, 1050], [790, 38, 420, 600]);
        check((1900.0, 1060.0), [0, 0, 1920, 1040], [1492, 432, 420, 600]);
        check((20.0, 1000.0), [48, 0, 1872, 1080], [56, 376, 420, 600]);
        check((-10.0, -1070.0), [-1920, -1050, 1920, 1050], [-428, -1042, 420, 600]);
        check((790.0, 10.0), [0, 30, 800, 450], [372, 38, 420, 434]);
    }

    #[test]
    fn with_no_click_it_goes_to_the_end_of_the_panel() {
        let monitor = area([0, 0, 1920, 1080]);
        assert_eq!(likely_icon(monitor, area([0, 0, 1920, 1040])), (1920.0, 1080.0));
        assert_eq!(likely_icon(monitor, area([0, 25, 1920, 980])), (1920.0, 0.0));
    }
}
