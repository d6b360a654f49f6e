// Starts the review page.

import { listenToClicks } from "./clicks.js";
import { bundleCommands, generalCommands } from "./commands.js";
import { $, sleep } from "./dom.js";
import { groupCommands, enterGroups } from "./groups.js";
import { listenToKeys } from "./keys.js";
import { failed } from "./notices.js";
import { pageAt } from "./overview.js";
import { ReviewState } from "./state.js";
import { drawTraining, trainingCommands } from "./training.js";
import { acceptUploads } from "./uploads.js";

const state = new ReviewState({ groups: enterGroups, training: drawTraining });
const general = { ...generalCommands(state), ...groupCommands, ...trainingCommands(state) };
const inBundle = bundleCommands(state);

async function run(name, details = {}) {
  try {
    await (general[name] ?? (state.isAtHand() ? inBundle[name] : null))?.(details);
  } catch (error) {
    failed(error);
  }
}

async function poll() {
  try {
    await state.refresh();
    if (state.screen === "training") await drawTraining();
  } catch {
    $("#model").textContent = "The server does not answer";
  }
}

listenToKeys(run);
listenToClicks(run, (page, onPicture) => {
  if (!state.isAtHand()) return;
  if (onPicture && page === state.cursor) run("zoom");
  else state.moveTo(page);
});
acceptUploads();
$("#overview").addEventListener("click", (event) => state.isAtHand() && state.moveTo(pageAt(event)));
document.addEventListener("visibilitychange", () => document.hidden || poll());
addEventListener("added", poll);

await state.start(location.hash.slice(1)).catch(failed);
for (;;) {
  await sleep(state.listed("waiting").length && state.queue.bundles.length < 500 ? 0.5 : 2);
  if (!document.hidden) await poll();
}
