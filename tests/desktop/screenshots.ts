// Takes the manual's screenshots from the real app: `make screenshots`.
// Given a folder, it keeps every stop of the tour there instead; WINDOW=760x520 sets the main window's size.

import { mkdirSync, mkdtempSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

import { run, Server } from "../support/server.ts";
import { App } from "./support/app.ts";
import { Company } from "./support/company.ts";
import { THEMES, tour } from "./support/tour.ts";

const MANUAL = ["first-start", "popup", "inbox", "history", "offline", "policy", "replay", "people", "insights"];
const font = (name: string, family: string) =>
  `<alias binding="strong"><family>${name}</family><prefer><family>${family}</family></prefer></alias>`;
const FONTS = `<fontconfig>${font("ui-monospace", "DejaVu Sans Mono")}${font("sans-serif", "Inter")}
  <match target="font"><edit name="rgba"><const>none</const></edit></match></fontconfig>`;
const [gallery, ...themes] = process.argv.slice(2);
const shots = gallery ?? mkdtempSync(join(homedir(), "shots-"));
const [width, height] = (process.env.WINDOW ?? "1120x740").split("x").map(Number) as [number, number];
mkdirSync(shots, { recursive: true });

/** A server whose clock libfaketime reads from a file, so that it can live through a month in a moment. */
async function travellingServer() {
  const clock = join(homedir(), "clock");
  const travel = (secondsAgo: number) => {
    writeFileSync(`${clock}.next`, `-${secondsAgo}`);
    renameSync(`${clock}.next`, clock);
  };
  travel(31 * 86_400);
  const library = (await run("faketime", ["now", "printenv", "LD_PRELOAD"])).stdout.trim();
  const faked = {
    LD_PRELOAD: library,
    FAKETIME_TIMESTAMP_FILE: clock,
    FAKETIME_NO_CACHE: "1",
    DONT_FAKE_MONOTONIC: "1",
  };
  Object.assign(process.env, faked);
  const server = await Server.start();
  for (const name of Object.keys(faked)) delete process.env[name];
  return { server, travel };
}

for (const theme of themes.length ? themes : Object.keys(THEMES)) {
  const { server, travel } = await travellingServer();
  const company = await new Company(server).found();
  await company.live(gallery ? 3 : 30, travel);
  travel(0);

  const app = new App({ GDK_SCALE: gallery ? "1" : "2", GTK_THEME: THEMES[theme as keyof typeof THEMES] });
  mkdirSync(join(app.environment.XDG_CONFIG_HOME!, "fontconfig"), { recursive: true });
  writeFileSync(join(app.environment.XDG_CONFIG_HOME!, "fontconfig", "fonts.conf"), FONTS);
  const look = (name: string) => app.screenshot(join(shots, `${name}-${theme}.png`));
  try {
    await app.start();
    await app.resize(width, height);
    await tour(app, company, look, travel);
  } finally {
    await app.stop();
    await server.stop();
  }
}

if (!gallery) {
  mkdirSync("docs/images", { recursive: true });
  const small = ["-strip", "-define", "png:compression-level=9"];
  for (const name of MANUAL) {
    await run("convert", [
      join(shots, `${name}-light.png`),
      "-bordercolor",
      "#d3d3db",
      "-border",
      "2",
      "+dither",
      "-colors",
      "256",
      ...small,
      `docs/images/${name}.png`,
    ]);
  }
  /** A window with round corners and a shadow, laid on the picture so far. */
  const laid = (name: string, corner: string, place: string) => [
    ...["(", join(shots, `${name}.png`), "-alpha", "set"],
    ...["(", "+clone", "-alpha", "transparent", "-fill", "white", "-draw", `roundrectangle 0,0 ${corner} 22,22`, ")"],
    ...["-compose", "DstIn", "-composite", "-compose", "Over"],
    ...["(", "+clone", "-background", "#14123c", "-shadow", "38x32+0+24", ")", "+swap"],
    ...["-background", "none", "-layers", "merge", "+repage", ")", "-geometry", place, "-composite"],
  ];
  const backdrop = ["-size", "3240x1700", "gradient:#eceafd-#cfcdf7"];
  await run("convert", [
    ...backdrop,
    ...laid("diff-light", "2239,1479", "+40+60"),
    ...laid("popup-dark", "839,1199", "+2232+200"),
    "-resize",
    "2160",
    "-depth",
    "8",
    ...small,
    "docs/images/hero.png",
  ]);
}
