// What the keys and buttons do.

import * as api from "./api.js";
import { $, element, notify } from "./dom.js";
import { pickType } from "./picker.js";
import { pages } from "./view.js";
import { toggleMagnified, toggleZoom } from "./zoom.js";

/** Those that work whether or not a bundle is open. */
export function generalCommands(desk) {
  const revisit = (step, nothing) => {
    if (!step) return notify(nothing);
    desk.opening = null;
    desk.show(step.bundle, step.page);
    desk.refresh().catch(() => {}); // the save reports a lost server
  };
  const turn = (by) => {
    const listed = desk.listed("ready", "accepted");
    const next = listed[listed.findIndex((entry) => entry.id === (desk.opening?.id ?? desk.bundle?.id)) + by];
    return next && desk.open(next.id);
  };
  return {
    addFiles: () => $("#files").click(),
    addFolder: () => $("#folder").click(),
    help: () => $("#help").showModal(),
    open: ({ id }) => desk.open(id),
    nextBundle: () => turn(1),
    previousBundle: () => turn(-1),
    undo: () => revisit(desk.session.undo(), "There is nothing to undo."),
    redo: () => revisit(desk.session.redo(), "There is nothing to redo."),
    dismiss: ({ id }) => api.remove({ id, revision: 0 }).then(() => desk.refresh()),
    splitAgain: () => api.splitAgain().then(() => desk.refresh()),
  };
}

export function bundleCommands(desk) {
  let lastType;
  const by = (pages) => desk.moveTo(desk.cursor + pages);
  const current = () => desk.bundle.documentOf[desk.cursor];
  const giveType = (type) => {
    lastType = type;
    if (type !== current().type) desk.change(desk.bundle.withType(desk.cursor, type));
  };
  return {
    left: () => by(-1),
    right: () => by(1),
    up: () => desk.cursor > pages.columns && by(-pages.columns),
    down: () => by(pages.columns),
    screenUp: () => by(-pages.screenful),
    screenDown: () => by(pages.screenful),
    first: () => desk.moveTo(1),
    last: () => desk.moveTo(desk.bundle.pages),
    previousDocument: () => desk.moveTo(desk.bundle.documentOf[desk.cursor - 1]?.first),
    nextDocument: () => desk.moveTo(desk.bundle.documentOf[current().last + 1]?.first),
    nextDoubt: () => desk.moveTo(desk.bundle.doubts.find((page) => page > desk.cursor) ?? desk.bundle.doubts[0]),
    previousDoubt() {
      desk.moveTo(desk.bundle.doubts.findLast((page) => page < desk.cursor) ?? desk.bundle.doubts.at(-1));
    },
    zoom() {
      toggleZoom();
      by(0);
    },
    magnify() {
      toggleMagnified();
      by(0);
    },
    cut: () => desk.cursor > 1 && desk.change(desk.bundle.withCutToggled(desk.cursor)),
    type() {
      const { first, last, type } = current();
      const known = [...desk.bundle.types, ...desk.bundle.hues.keys()];
      pickType(`Type of ${first === last ? `page ${first}` : `pages ${first}–${last}`}`, known, type, giveType);
    },
    repeatType: () => (lastType ? giveType(lastType) : notify("Choose a type with T first.")),
    accept() {
      if (!desk.bundle.decision.accepted) desk.change({ ...desk.bundle.decision, accepted: true });
      return desk.goOn();
    },
    async download() {
      const { id, name } = desk.bundle;
      notify("Writing the parts…");
      await desk.session.saving;
      const href = URL.createObjectURL(await api.parts(id));
      element("a", { href, download: `${name.replace(/\.\w+$/, "")}.zip` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    },
    async remove() {
      const { bundle } = desk;
      const also = bundle.decision.accepted ? " Training will no longer use it." : "";
      if (!confirm(`Remove ${bundle.name} and your decisions on it?${also} This cannot be undone.`)) return;
      await desk.session.saving;
      await api.remove(bundle);
      desk.session.forget(bundle.id);
      await desk.refresh();
    },
  };
}
