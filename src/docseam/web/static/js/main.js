// Starts the review page.

import { bundleCommands, generalCommands } from "./commands.js";
import { Desk } from "./desk.js";
import { $, notify, sleep } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { pageAt } from "./overview.js";
import { acceptUploads } from "./uploads.js";

const desk = new Desk();
const [general, inBundle] = [generalCommands(desk), bundleCommands(desk)];
const isAtHand = () => desk.bundle && !desk.opening;

async function run(name, details = {}) {
  try {
    await (general[name] ?? (isAtHand() ? inBundle[name] : null))?.(details);
  } catch (error) {
    notify(`That did not work: ${error.message}.`, true);
  }
}

async function poll(preferred) {
  try {
    await desk.refresh(preferred);
  } catch {
    $("#model").textContent = "The server does not answer";
  }
}

listenToKeys(run);
acceptUploads(poll);
addEventListener("click", (event) => {
  const [place, control] = [event.target.closest("[data-page]"), event.target.closest("[data-do]")];
  const again = Number(place?.dataset.page) === desk.cursor;
  if (place && isAtHand()) desk.moveTo(Number(place.dataset.page));
  if (control) run(control.dataset.do, control.dataset);
  else if (again && event.target.matches("img")) run("zoom");
  // After a click, Space should zoom and not press that button again.
  if (event.detail && !$("dialog[open]")) $("#pages").focus({ preventScroll: true });
});
$("#overview").addEventListener("click", (event) => desk.moveTo(pageAt(event)));
document.addEventListener("visibilitychange", () => document.hidden || poll());

await poll(location.hash.slice(1));
for (;;) {
  await sleep(desk.listed("waiting").length ? 0.5 : 2);
  if (!document.hidden) await poll();
}
