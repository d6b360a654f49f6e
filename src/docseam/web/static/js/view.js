// Draws the open bundle, or what stands in its place.

import { $, $$, Rows, count, element, pagesFrom, percent } from "./dom.js";
import { drawOverview } from "./overview.js";
import { Pages } from "./pages.js";
import { passwordForm } from "./queue.js";
import { drawZoom } from "./zoom.js";

export const pages = new Pages($("#pages"), (seen) => drawOverview(pages.bundle, seen));

const DELIVERED = "Its parts have been delivered. A change now affects only the labels and the download.";
const warnings = new Rows($("#warnings"));
const warning = (words) => element("li", {}, words);
const askPassword = (id, name) => element("li", {}, "Give its password again to see the pages.", passwordForm(id, name));

function bringToFront(id) {
  for (const section of $$("main > section")) section.hidden = section.id !== id;
}

export function drawScreen(screen) {
  document.body.dataset.screen = screen;
  document.title = "docseam";
  for (const tab of $$("#screens button")) tab.ariaCurrent = tab.dataset.screen === screen;
  bringToFront(screen);
}

export function drawBundle(bundle, cursor) {
  if ($("#bundle").hidden) {
    bringToFront("bundle");
    if (!document.activeElement.matches("input, select")) $("#pages").focus(); // or what is being typed would be commands
  }
  const remarks = [...bundle.warnings, ...(bundle.delivery === "done" ? [DELIVERED] : [])];
  const lock = bundle.lacks_password ? [[askPassword, bundle.id, bundle.name]] : [];
  warnings.draw([...lock, ...remarks.map((remark) => [warning, remark])]);
  const { accepted } = bundle.decision;
  document.title = `${bundle.name} · docseam`;
  $("#name").textContent = $("#name").title = bundle.name;
  $("#counts").textContent = `${count(bundle.pages, "page")} in ${count(bundle.documents.length, "document")}`;
  $("#doubts").textContent = accepted ? "Accepted" : bundle.doubts.length ? `${bundle.doubts.length} to check` : "";
  $("#bundle").classList.toggle("accepted", accepted);
  $("header [data-do=takeBack]").hidden = !accepted;
  $("header [data-do=accept]").hidden = accepted;
  drawCursor(bundle, cursor);
  pages.show(bundle, cursor);
  drawZoom(bundle, cursor);
}

/** What holds at the current page, and what the buttons would do there. */
function drawCursor(bundle, cursor) {
  const { first, last, type, title, reasons, likely } = bundle.documentOf[cursor];
  const [cut, open] = [bundle.starts(cursor), bundle.toConfirm(cursor)];
  const chance = bundle.isDoubtful(cursor) && percent(bundle.start_chance[cursor - 1]);
  const seam = chance && `a cut before page ${cursor} has a chance of ${chance}`;
  const others = reasons.filter((reason) => !seam || !reason.endsWith(`cut before page ${cursor}`));
  const why = [seam, ...others, likely && `most like ${likely}`].filter(Boolean).join("; ");
  const about = [pagesFrom(first, last), type, title].filter(Boolean).join(" · ");
  for (const line of $$(".why")) line.replaceChildren(element("b", {}, why && `Check: ${why}.`), element("bdi", {}, about));
  setButtons("confirm", open, open?.words ?? "Confirm");
  setButtons("cut", cursor > 1, cut && cursor > 1 ? "Remove the cut" : "Cut here");
  setButtons("nextDoubt", bundle.doubts.length);
  const page = bundle.blanks.has(cursor) ? "Blank page" : "Page";
  $("#spoken").textContent = `${page} ${cursor} ${cut ? "starts" : "continues"} ${type}. ${why}`;
}

function setButtons(command, enabled, words) {
  for (const button of $$(`footer [data-do=${command}]`)) {
    button.disabled = !enabled;
    if (words) button.firstChild.textContent = words;
  }
}

export function drawSaving({ unsaved, offline, done, undone }) {
  $("#saved").textContent = offline ? "Not saved" : unsaved.length ? "Saving…" : "Saved";
  $("#saved").className = offline ? "bad" : "";
  $("#unsaved").hidden = !offline;
  $("#unsaved").textContent = `Not saved yet: ${offline}. This browser keeps your changes, and goes on trying.`;
  setButtons("undo", done.length);
  setButtons("redo", undone.length);
}

export function drawEmpty({ bundles }) {
  const has = (status) => bundles.some((entry) => entry.status === status);
  let words = ["Drop bundles here", "Three steps lead from a heap of files to a model of your own."];
  if (has("accepted")) words = ["All reviewed", "Train to let the model learn from it, or add more."];
  if (has("waiting")) words = ["Splitting…", "The first bundle opens as soon as it is ready."];
  [$("#empty h2").textContent, $("#empty p").textContent] = words;
  bringToFront("empty");
  $("#zoom").close();
  document.title = "docseam";
}
