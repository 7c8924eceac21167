import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";

import { mount } from "svelte";

import { app, thisWindow } from "./inbox.svelte";

// The popup loads none of the main window's pages.
const screen = thisWindow === "popup" ? import("./shell/Popup.svelte") : import("./shell/Main.svelte");
const [{ default: Screen }] = await Promise.all([screen, app.connect()]);
mount(Screen, { target: document.body });

// A held Enter would press one button after another.
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault(), true);
// The webview's own menu offers Reload and Back, which mean nothing here.
addEventListener("contextmenu", (event) => {
  if (getSelection()?.isCollapsed && !(event.target as Element).matches("input, textarea")) event.preventDefault();
});
