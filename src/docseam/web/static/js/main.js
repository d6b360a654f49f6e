// Starts the review page.

import { bundleCommands, generalCommands } from "./commands.js";
import { ReviewState } from "./state.js";
import { $, notify, sleep } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { pageAt } from "./overview.js";
import { acceptUploads } from "./uploads.js";

const state = new ReviewState();
const [general, inBundle] = [generalCommands(state), bundleCommands(state)];
const isAtHand = () => state.bundle && !state.opening;

async function run(name, details = {}) {
  try {
    await (general[name] ?? (isAtHand() ? inBundle[name] : null))?.(details);
  } catch (error) {
    notify(`That did not work: ${error.message}.`, true);
  }
}

async function poll(preferred) {
  try {
    await state.refresh(preferred);
  } catch {
    $("#model").textContent = "The server does not answer";
  }
}

listenToKeys(run);
acceptUploads(poll);
addEventListener("click", (event) => {
  const [place, control] = [event.target.closest("[data-page]"), event.target.closest("[data-do]")];
  const again = Number(place?.dataset.page) === state.cursor;
  if (place && isAtHand()) state.moveTo(Number(place.dataset.page));
  if (control) run(control.dataset.do, control.dataset);
  else if (again && event.target.matches("img")) run("zoom");
  // After a click, Space should zoom and not press that button again.
  if (event.detail && !$("dialog[open]")) $("#pages").focus({ preventScroll: true });
});
$("#overview").addEventListener("click", (event) => state.moveTo(pageAt(event)));
document.addEventListener("visibilitychange", () => document.hidden || poll());

await poll(location.hash.slice(1));
for (;;) {
  await sleep(state.listed("waiting").length ? 0.5 : 2);
  if (!document.hidden) await poll();
}
