// The keys, stated once for the keyboard and for the help.

import { $, element } from "./dom.js";
import { notify } from "./notices.js";
import { isMagnified } from "./zoom.js";

const MOVES = [
  ["Previous or next page", { ArrowLeft: "left", ArrowRight: "right" }],
  ["Row above or below", { ArrowUp: "up", ArrowDown: "down" }],
  ["Previous or next document", { "Shift+ArrowLeft": "previousDocument", "Shift+ArrowRight": "nextDocument" }],
  ["A screen up or down", { PageUp: "screenUp", PageDown: "screenDown" }],
  ["First or last page", { Home: "first", End: "last" }],
  ["Next or previous doubt", { N: "nextDoubt", "Shift+N": "previousDoubt" }],
];
const ACTIONS = [
  ["Cut before this page, or remove the cut", { C: "cut" }],
  ["Confirm the doubtful seam, or else the type", { Y: "confirm" }],
  ["Choose or create the type", { T: "type" }],
  ["Give the type that was chosen last", { R: "repeatType" }],
  ["Zoom, beside the page before", { Space: "zoom" }],
  ["Full width, or both pages again", { Z: "magnify" }],
  ["Undo", { U: "undo", "Ctrl+Z": "undo" }],
  ["Redo", { "Shift+U": "redo", "Ctrl+Shift+Z": "redo" }],
  ["Accept, and go on", { A: "accept" }],
  ["Next or previous bundle", { J: "nextBundle", K: "previousBundle" }],
  ["Find a file", { "/": "search" }],
  ["Download the parts", { D: "download" }],
  ["Add files, or a folder", { O: "addFiles", F: "addFolder" }],
  ["Remove the bundle", { Delete: "remove" }],
  ["These keys", { "?": "help" }],
];
const DOUBLE_TIME = 400; // milliseconds within which a second Accept is a slip of the finger
const SIGNS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };
const byKey = (table) => Object.assign({}, ...table.map(([, keys]) => keys));
const [moves, actions] = [byKey(MOVES), byKey(ACTIONS)];

function nameOf({ key, ctrlKey, metaKey, shiftKey }) {
  const name = key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key;
  return `${ctrlKey || metaKey ? "Ctrl+" : ""}${shiftKey && !"?/".includes(key) ? "Shift+" : ""}${name}`;
}

export function listenToKeys(run) {
  for (const [meaning, keys] of [...MOVES, ...ACTIONS]) {
    const caps = Object.keys(keys).map((name) => element("kbd", {}, name.replace(/Arrow\w+/, (arrow) => SIGNS[arrow])));
    $("#help dl").append(element("dt", {}, ...caps), element("dd", {}, meaning));
  }
  let before = {};
  addEventListener("keydown", (event) => {
    if (event.altKey || event.defaultPrevented || $("dialog.card[open]")) return;
    if (event.target.matches("input, select") || document.body.dataset.screen !== "bundles") return;
    const name = nameOf(event);
    const command = moves[name] ?? actions[name];
    const presses = name === "Space" && event.target.matches("button:not([tabindex])");
    const scrolls = isMagnified() && /^(ArrowUp|ArrowDown|Page)/.test(name);
    if (!command || presses || scrolls) return;
    event.preventDefault();
    if (event.repeat && !moves[name]) return; // a held key must not accept bundles unseen
    const slip = command === "accept" && before.command === command && event.timeStamp - before.time < DOUBLE_TIME;
    before = { command, time: event.timeStamp };
    if (slip) notify("A was pressed twice, and counted once.");
    else run(command);
  });
}
