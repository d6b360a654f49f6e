// What the page tells of its own accord.

import { $, classes, element } from "./dom.js";

export const failed = (error) => notify(`That did not work: ${error.message}.`, true);

/** A button for each of `actions`, which also takes the message away. */
function buttons(actions, takeAway) {
  return Object.entries(actions).map(([words, action]) => {
    const onclick = async () => {
      takeAway();
      await action()?.catch?.(failed);
    };
    return element("button", { onclick }, words);
  });
}

/** A message that goes by itself. A bad one stays until it is answered. */
export function notify(text, bad = false, actions = { Dismiss() {} }) {
  const notices = $("#notices");
  const notice = element("p", { className: classes({ bad }) }, element("span", {}, text));
  if (bad) notice.append(...buttons(actions, () => notice.remove()));
  else setTimeout(() => notice.remove(), 3500);
  [...notices.children].find((other) => other.firstChild.textContent === text)?.remove();
  notices.append(notice);
  notices.togglePopover(false);
  notices.togglePopover(true); // again, to lie above an open dialog
}

/** Keeps in view what was last accepted or named, with the way back. Without a text, it clears that. */
export function showLast(text, actions = {}) {
  $("#last").hidden = !text;
  $("#last").replaceChildren(element("bdi", { title: text }, text), ...buttons(actions, showLast));
}
