// Turns clicks and taps into commands. The second half of a double click would land on something unseen, so it is dropped.

import { $ } from "./dom.js";

const [DOUBLE_TIME, DOUBLE_REACH] = [500, 12]; // milliseconds and pixels; a browser does not count taps as it counts clicks
let before = { timeStamp: -Infinity };

function isSecond(event) {
  const near = Math.hypot(event.clientX - before.clientX, event.clientY - before.clientY) < DOUBLE_REACH;
  return event.detail > 1 || (near && event.timeStamp - before.timeStamp < DOUBLE_TIME);
}

function dropSecond(event) {
  if (!event.detail || event.target.closest("input, label, select")) return; // no detail: a key pressed the button
  const meant = event.target.closest("[data-repeats]")?.contains(before.target);
  if (isSecond(event) && !meant) {
    event.preventDefault();
    event.stopPropagation();
  } else before = event;
}

function isOnBackdrop({ target, clientX, clientY }) {
  if (!target.matches("dialog.card")) return false;
  const { left, top, right, bottom } = target.getBoundingClientRect();
  return clientX < left || clientX > right || clientY < top || clientY > bottom;
}

/** `goTo` is told of the page that was clicked, before any command runs. */
export function listenToClicks(run, goTo) {
  addEventListener("click", dropSecond, true);
  addEventListener("keydown", () => (before = { timeStamp: -Infinity }), true);
  addEventListener("submit", (event) => event.preventDefault());
  addEventListener("click", (event) => {
    const [place, control] = [event.target.closest("[data-page]"), event.target.closest("[data-do]")];
    if (place) goTo(Number(place.dataset.page), event.target.matches("img"));
    if (isOnBackdrop(event)) event.target.close();
    if (control) run(control.dataset.do, control.dataset);
    // After a click, Space should zoom and not press that button again.
    if (!event.detail || event.target.closest("input, label, select, form") || $("dialog.card[open]")) return;
    ($("#zoom[open]") ?? $("#pages")).focus({ preventScroll: true });
  });
}
