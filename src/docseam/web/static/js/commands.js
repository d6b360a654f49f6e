// What the keys and buttons do.

import * as api from "./api.js";
import { $, element, notify } from "./dom.js";
import { pickType } from "./picker.js";
import { pages } from "./view.js";
import { toggleMagnified, toggleZoom } from "./zoom.js";

/** Those that work whether or not a bundle is open. */
export function generalCommands(state) {
  const revisit = (step, nothing) => {
    if (!step) return notify(nothing);
    state.opening = null;
    state.show(step.bundle, step.page);
    state.refresh().catch(() => {}); // the save reports a lost server
  };
  const turn = (by) => {
    const listed = state.listed("ready", "accepted");
    const next = listed[listed.findIndex((entry) => entry.id === (state.opening?.id ?? state.bundle?.id)) + by];
    return next && state.open(next.id);
  };
  return {
    addFiles: () => $("#files").click(),
    addFolder: () => $("#folder").click(),
    help: () => $("#help").showModal(),
    open: ({ id }) => state.open(id),
    nextBundle: () => turn(1),
    previousBundle: () => turn(-1),
    undo: () => revisit(state.session.undo(), "There is nothing to undo."),
    redo: () => revisit(state.session.redo(), "There is nothing to redo."),
    dismiss: ({ id }) => api.remove({ id, revision: 0 }).then(() => state.refresh()),
    splitAgain: () => api.splitAgain().then(() => state.refresh()),
  };
}

export function bundleCommands(state) {
  let lastType;
  const by = (pages) => state.moveTo(state.cursor + pages);
  const current = () => state.bundle.documentOf[state.cursor];
  const giveType = (type) => {
    lastType = type;
    if (type !== current().type) state.change(state.bundle.withType(state.cursor, type));
  };
  return {
    left: () => by(-1),
    right: () => by(1),
    up: () => state.cursor > pages.columns && by(-pages.columns),
    down: () => by(pages.columns),
    screenUp: () => by(-pages.screenful),
    screenDown: () => by(pages.screenful),
    first: () => state.moveTo(1),
    last: () => state.moveTo(state.bundle.pages),
    previousDocument: () => state.moveTo(state.bundle.documentOf[state.cursor - 1]?.first),
    nextDocument: () => state.moveTo(state.bundle.documentOf[current().last + 1]?.first),
    nextDoubt: () => state.moveTo(state.bundle.doubts.find((page) => page > state.cursor) ?? state.bundle.doubts[0]),
    previousDoubt() {
      state.moveTo(state.bundle.doubts.findLast((page) => page < state.cursor) ?? state.bundle.doubts.at(-1));
    },
    zoom() {
      toggleZoom();
      by(0);
    },
    magnify() {
      toggleMagnified();
      by(0);
    },
    cut: () => state.cursor > 1 && state.change(state.bundle.withCutToggled(state.cursor)),
    type() {
      const { first, last, type } = current();
      const known = [...state.bundle.types, ...state.bundle.hues.keys()];
      pickType(`Type of ${first === last ? `page ${first}` : `pages ${first}–${last}`}`, known, type, giveType);
    },
    repeatType: () => (lastType ? giveType(lastType) : notify("Choose a type with T first.")),
    accept() {
      if (!state.bundle.decision.accepted) state.change({ ...state.bundle.decision, accepted: true });
      return state.goOn();
    },
    async download() {
      const { id, name } = state.bundle;
      notify("Writing the parts…");
      await state.session.saving;
      const href = URL.createObjectURL(await api.parts(id));
      element("a", { href, download: `${name.replace(/\.\w+$/, "")}.zip` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    },
    async remove() {
      const { bundle } = state;
      const also = bundle.decision.accepted ? " Training will no longer use it." : "";
      if (!confirm(`Remove ${bundle.name} and your decisions on it?${also} This cannot be undone.`)) return;
      await state.session.saving;
      await api.remove(bundle);
      state.session.forget(bundle.id);
      await state.refresh();
    },
  };
}
