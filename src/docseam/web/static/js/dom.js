// Small helpers for the page. Strings only ever become text nodes, so a name cannot turn into markup.

export const $ = (selector) => document.querySelector(selector);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const classes = (names) => Object.keys(names).filter((name) => names[name]).join(" ");
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

/** Rounded down. Most confidences lie above 99%, where a decimal tells them apart. */
export function percent(chance) {
  const tenths = Math.min(999, Math.floor(chance * 1000 + 1e-6));
  return `${tenths < 990 ? Math.floor(tenths / 10) : (tenths / 10).toFixed(1)}%`;
}

/** A message that goes by itself; a bad one stays until it is clicked. */
export function notify(text, bad = false) {
  const notices = $("#notices");
  const notice = element("p", { className: classes({ bad }), onclick: () => notice.remove() }, text);
  [...notices.children].find((other) => other.textContent === text)?.remove();
  notices.append(notice);
  notices.togglePopover(false);
  notices.togglePopover(true); // again, to lie above an open dialog
  if (!bad) setTimeout(() => notice.remove(), 3500);
}
