// The list of bundles, in the server's order.

import { $, classes, count, element, percent } from "./dom.js";

const GROUPS = { ready: "To review", waiting: "Being split", refused: "Refused", accepted: "Accepted" };
let rows = new Map(); // by what they show, so that a long queue is not built again at every poll

export function drawQueue({ model, outdated, bundles }, openId) {
  $("#model").textContent = model ? `Model: ${model.name}` : "No model yet: label by hand";
  $("#outdated").hidden = !outdated;
  $("#outdated").textContent = `Split ${count(outdated, "untouched bundle")} with the current model`;
  const fresh = new Map();
  const keep = (shown, make) => {
    const key = JSON.stringify(shown);
    fresh.set(key, rows.get(key) ?? make());
  };
  for (const [status, title] of Object.entries(GROUPS)) {
    const members = bundles.filter((entry) => entry.status === status);
    const heading = () => element("h3", {}, title, element("span", {}, `${members.length}`));
    if (members.length) keep([title, members.length], heading);
    for (const entry of members) keep([entry, entry.id === openId], () => row(entry, entry.id === openId));
  }
  if ([...fresh.keys()].join() !== [...rows.keys()].join()) $("#queue").replaceChildren(...fresh.values());
  rows = fresh;
}

function row({ id, name, status, error, pages, pages_done, confidence, flagged, touched }, open) {
  const title = element("bdi", { title: name }, name);
  const className = classes({ entry: true, [status]: true, open });
  if (status === "waiting" || status === "refused") {
    const remove = element("button", { className: "quiet", ariaLabel: `Remove ${name}` }, "×");
    Object.assign(remove.dataset, { do: "dismiss", id });
    const detail = error ? element("small", {}, error) : element("progress", { max: pages || 1, value: pages_done });
    return element("div", { className }, title, remove, detail);
  }
  const progress = status === "ready" && (touched ? "begun" : flagged && `${flagged} flagged`);
  const score = status === "accepted" ? "✓" : confidence !== null && percent(confidence);
  const hint = status === "ready" ? "The confidence of its least certain document" : "";
  const made = element(
    "button",
    { className, ariaCurrent: open },
    title,
    score && element("span", { className: classes({ score: true, flagged }), title: hint }, score),
    element("small", {}, [count(pages, "page"), progress].filter(Boolean).join(" · ")),
  );
  Object.assign(made.dataset, { do: "open", id });
  return made;
}
