// The list of bundles, in the server's order. Only the start of a long list is drawn until more is asked for.

import * as api from "./api.js";
import { $, Rows, classes, count, element, fold, percent } from "./dom.js";
import { failed } from "./notices.js";

const GROUPS = { refused: "Refused", ready: "To review", waiting: "Being split", accepted: "Accepted" };
const FILTERS = {
  all: () => true,
  flagged: (entry) => entry.status === "ready" && entry.flagged,
  begun: (entry) => entry.status === "ready" && entry.touched,
  accepted: (entry) => entry.status === "accepted",
  refused: (entry) => entry.status === "refused",
};
const [AT_FIRST, REFUSED_AT_FIRST, MORE] = [50, 3, 100];
const rows = new Rows($("#queue"));
const folded = new Map();
let [limits, words, latest] = [{}, [], null];

/** Whether the search and the filter let a bundle through. */
export function isListed(entry) {
  if (words.length && !folded.has(entry.name)) folded.set(entry.name, fold(entry.name));
  return FILTERS[$("#filter").value](entry) && words.every((word) => folded.get(entry.name).includes(word));
}

export function drawQueue(queue, openId) {
  latest = [queue, openId];
  const { model, outdated, bundles, troubles = [] } = queue;
  const held = troubles.map((trouble) => `Inbox: ${trouble}`).join("\n");
  if ($("#troubles").textContent !== held) Object.assign($("#troubles"), { textContent: held, hidden: !held });
  $("#model").textContent = model ? `Model: ${model.name}` : "No model yet";
  $("#next-step").hidden = model?.name !== "general" || !bundles.some((entry) => entry.status === "ready");
  $("#outdated").hidden = !outdated;
  $("#outdated").textContent = `Split ${count(outdated, "untouched bundle")} with the current model`;
  const listed = Map.groupBy(bundles.filter(isListed), (entry) => entry.status);
  const drawn = !listed.size && bundles.length ? [[nothing]] : [];
  for (const status of Object.keys(GROUPS).filter((status) => listed.has(status))) {
    const members = listed.get(status);
    const limit = limits[status] ?? (status === "refused" && listed.size > 1 ? REFUSED_AT_FIRST : AT_FIRST);
    const shown = members.filter((entry, index) => index < limit || entry.id === openId);
    drawn.push([heading, status, members.length], ...shown.map((entry) => [row, entry, entry.id === openId]));
    if (members.length > shown.length) drawn.push([more, status, members.length - shown.length, limit]);
  }
  rows.draw(drawn);
}

const nothing = () => element("p", {}, "No file matches.");

function heading(status, number) {
  const clear = status === "refused" && element("button", { className: "quiet", dataset: { do: "dismissRefused" } }, "Remove all");
  return element("h3", {}, GROUPS[status], clear, element("span", {}, number.toLocaleString("en")));
}

function more(status, number, limit) {
  const onclick = () => {
    limits[status] = limit + MORE;
    drawQueue(...latest);
  };
  return element("button", { className: "quiet more", onclick }, `Show more (${number.toLocaleString("en")} left)`);
}

export function passwordForm(id, name) {
  const box = element("input", { type: "password", placeholder: "Password", ariaLabel: `Password of ${name}` });
  Object.assign(box, { required: true, autocomplete: "off" });
  async function onsubmit({ target }) {
    await api.unlock(id, box.value).catch(failed);
    target.reset();
    dispatchEvent(new Event("added"));
  }
  return element("form", { onsubmit }, box, element("button", {}, "Unlock"));
}

/** A file that cannot be opened yet: how far it is, or why it was refused. */
export function unopened({ id, name, status, error, locked, pages, pages_done }) {
  const remove = element("button", { className: "quiet", ariaLabel: `Remove ${name}`, dataset: { do: "dismiss", id } }, "×");
  const form = status === "refused" && locked && passwordForm(id, name);
  const why = form ? "needs a password" : error; // the server's remedy is for the command line
  const detail = why ? element("small", {}, why) : element("progress", { max: pages || 1, value: pages_done });
  return element("div", { className: `entry ${status}` }, element("bdi", { title: name }, name), id && remove, detail, form);
}

function row(entry, open) {
  const { id, name, status, pages, confidence, flagged, touched, delivery } = entry;
  if (status === "waiting" || status === "refused") return unopened(entry);
  const progress = status === "ready" && (touched ? "begun" : flagged && `${flagged} flagged`);
  const delivered = { due: "not delivered yet", done: "delivered" }[delivery];
  const score = status === "accepted" ? "✓" : confidence !== null && percent(confidence);
  const hint = status === "ready" ? "The confidence of its least certain document" : "";
  return element(
    "button",
    { className: classes({ entry: true, [status]: true, open }), ariaCurrent: open, dataset: { do: "open", id } },
    element("bdi", { title: name }, name),
    score && element("span", { className: classes({ score: true, flagged }), title: hint }, score),
    element("small", {}, [count(pages, "page"), progress, delivered].filter(Boolean).join(" · ")),
  );
}

$("search").addEventListener("input", () => {
  [limits, words] = [{}, fold($("#search").value).split(" ").filter(Boolean)];
  if (latest) drawQueue(...latest);
});
$("#search").addEventListener("keydown", ({ key }) => {
  if (key === "Enter") $("#queue button.entry")?.click();
  if (key === "Enter" || key === "Escape") $("#pages").focus();
});
