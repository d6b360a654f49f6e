// The current page, large, beside the one before it: what it takes to judge a cut.

import * as api from "./api.js";
import { $, classes } from "./dom.js";

const dialog = $("#zoom");
let settling;

export function toggleZoom() {
  dialog.classList.remove("magnified");
  if (dialog.open) dialog.close();
  else open();
}

function open() {
  dialog.showModal();
  dialog.focus(); // not its first button, which Space would press
}

export function toggleMagnified() {
  if (!dialog.open) open();
  dialog.classList.toggle("magnified");
}

export const isMagnified = () => dialog.open && dialog.classList.contains("magnified");

export function drawZoom(bundle, cursor) {
  clearTimeout(settling);
  if (!dialog.open) return;
  const sharpen = [];
  for (const [figure, page] of [[$("#zoom .before"), cursor - 1], [$("#zoom .current"), cursor]]) {
    figure.hidden = page < 1;
    if (page < 1) continue;
    const [caption, image] = figure.children;
    caption.textContent = `Page ${page} of ${bundle.pages} · ${bundle.documentOf[page].type}`;
    const large = api.picture(bundle.id, page, "large");
    if (image.getAttribute("src") === large) continue;
    // The thumbnail stands in, so that holding an arrow key asks for no large pictures.
    image.src = api.picture(bundle.id, page, "small");
    sharpen.push(() => (image.src = large));
  }
  settling = setTimeout(() => sharpen.reverse().forEach((show) => show()), 100);

  const [cut, doubtful, between] = [bundle.starts(cursor), bundle.isDoubtful(cursor), $("#zoom .between")];
  between.hidden = cursor === 1;
  between.className = classes({ between: true, cut, doubtful });
  between.firstChild.textContent = (cut ? "New document" : "Same document") + (doubtful ? "?" : "");
  $("#zoom [data-do=magnify] bdi").textContent = isMagnified() ? "Both pages" : "Full width";
}
