// Draws the open bundle, or what stands in its place.

import { $, count, element } from "./dom.js";
import { drawOverview } from "./overview.js";
import { Pages } from "./pages.js";
import { drawZoom } from "./zoom.js";

export const pages = new Pages($("#pages"), (seen) => drawOverview(pages.bundle, seen));

export function drawBundle(bundle, cursor) {
  const appears = $("#bundle").hidden;
  [$("#empty").hidden, $("#bundle").hidden] = [true, false];
  if (appears) $("#pages").focus();
  $("#warnings").replaceChildren(...bundle.warnings.map((warning) => element("li", {}, warning)));
  pages.show(bundle, cursor);
  document.title = `${bundle.name} · docseam`;
  $("#name").textContent = $("#name").title = bundle.name;
  $("#counts").textContent = `${count(bundle.pages, "page")} in ${count(bundle.documents.length, "document")}`;
  $("#doubts").textContent = bundle.doubts.length ? `${bundle.doubts.length} to check` : "";
  if (bundle.decision.accepted) $("#doubts").textContent = "Accepted";
  $("#bundle").classList.toggle("accepted", bundle.decision.accepted);
  const place = bundle.starts(cursor) ? "starts" : "continues";
  const doubt = bundle.doubts.includes(cursor) ? ", in doubt" : "";
  const page = bundle.blanks.has(cursor) ? "Blank page" : "Page";
  $("#spoken").textContent = `${page} ${cursor} ${place} ${bundle.documentOf[cursor].type}${doubt}`;
  drawZoom(bundle, cursor);
}

export function drawSaving({ unsaved, offline, done }) {
  $("#saved").textContent = offline ? `Not saved, trying again: ${offline}` : unsaved.length ? "Saving…" : "Saved";
  $("#saved").className = offline ? "bad" : "";
  $("header [data-do=undo]").disabled = !done.length;
}

export function drawEmpty({ bundles }) {
  const has = (status) => bundles.some((entry) => entry.status === status);
  let words = ["Drop bundles here", "PDF, TIFF, JPEG or PNG files, or whole folders of them."];
  if (has("accepted")) words = ["All reviewed", "The next docseam train learns from what you accepted."];
  if (has("waiting")) words = ["Splitting…", "The first bundle opens as soon as it is ready."];
  [$("#empty h2").textContent, $("#empty p").textContent] = words;
  [$("#empty").hidden, $("#bundle").hidden] = [false, true];
  $("#zoom").close();
  document.title = "docseam";
}
