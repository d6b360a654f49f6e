// What the keys and buttons do to bundles.

import * as api from "./api.js";
import { UNKNOWN } from "./bundle.js";
import { $, $$, count, element, pagesFrom } from "./dom.js";
import { notify, showLast } from "./notices.js";
import { pickType } from "./picker.js";
import { isListed } from "./queue.js";
import { pages } from "./view.js";
import { toggleMagnified, toggleZoom } from "./zoom.js";

/** Those that work whether or not a bundle is open. */
export function generalCommands(state) {
  const revisit = (step, nothing) => {
    if (!step) return notify(nothing);
    state.opening = null;
    showLast();
    state.show(step.bundle, step.page);
    state.refresh().catch(() => {}); // the save reports a lost server
  };
  const turn = (by) => {
    const listed = state.listed("ready", "accepted").filter(isListed);
    const next = listed[listed.findIndex((entry) => entry.id === (state.opening?.id ?? state.bundle?.id)) + by];
    return next && state.open(next.id);
  };
  const close = () => $$("dialog.card[open]").forEach((dialog) => dialog.close());
  return {
    addFiles: () => $("#files").click(),
    addFolder: () => $("#folder").click(),
    showUploads: () => $("#uploads").showModal(),
    help: () => $("#help").showModal(),
    close,
    menu: () => document.body.classList.toggle("menu"),
    go: ({ screen }) => state.go(screen),
    search() {
      document.body.classList.add("menu");
      $("#search").select();
    },
    open({ id, at }) {
      close();
      document.body.classList.remove("menu");
      return state.open(id, Number(at) || undefined);
    },
    nextBundle: () => turn(1),
    previousBundle: () => turn(-1),
    undo: () => revisit(state.session.undo(), "There is nothing to undo."),
    redo: () => revisit(state.session.redo(), "There is nothing to redo."),
    async dismiss({ id }) {
      const entry = state.queue.bundles.find((one) => one.id === id);
      const owed = entry?.delivery === "due" && (entry.locked || entry.status === "waiting");
      if (!entry || (owed && !confirm(`Remove ${entry.name}? Its parts will never be delivered.`))) return;
      await api.remove(entry);
      await state.refresh();
    },
    async dismissRefused() {
      const refused = state.listed("refused").filter(isListed);
      const owed = refused.some((entry) => entry.delivery === "due") ? " Those from the inbox will never be delivered." : "";
      if (!confirm(`Remove ${count(refused.length, "refused file")} from the list?${owed}`)) return;
      for (const entry of refused) await api.remove(entry);
      await state.refresh();
    },
    splitAgain: () => api.splitAgain().then(() => state.refresh()),
  };
}

export function bundleCommands(state) {
  let lastType;
  const by = (pages) => state.moveTo(state.cursor + pages);
  const current = () => state.bundle.documentOf[state.cursor];

  function giveType(type) {
    lastType = type;
    const settled = state.bundle.decision.accepted || ["confirmed", "group"].includes(current().state);
    if (type !== current().type || !settled) state.change(state.bundle.withType(state.cursor, type));
  }

  /** Asks the model about a document that a cut has just made. Whatever a person does meanwhile goes first. */
  async function propose(bundle, page) {
    const { type, ...opinion } = await api.proposal(bundle.id, page, bundle.documentOf[page].last).catch(() => ({}));
    bundle.opinionAt.set(page, opinion);
    const { first, state: from } = bundle.documentOf[page];
    if (first !== page || from !== "proposed" || bundle.decision.accepted) return;
    if (type && type !== UNKNOWN) state.session.amend(bundle, bundle.withType(page, type, "proposed"), page);
    else bundle.decide(bundle.decision);
    if (state.bundle === bundle && state.isAtHand()) by(0);
  }

  async function takeBack(id) {
    await state.open(id);
    const { bundle } = state;
    if (bundle?.id === id && bundle.decision.accepted) state.change(bundle.takenBack());
    await state.refresh();
  }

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
    cut() {
      const { bundle, cursor } = state;
      if (cursor === 1) return;
      state.change(bundle.withCutToggled(cursor));
      if (bundle.starts(cursor) && !bundle.suggestedAt.has(cursor)) propose(bundle, cursor);
    },
    confirm() {
      const open = state.bundle.toConfirm(state.cursor);
      if (open) state.change(open.decide());
    },
    confirmType: () => giveType(current().likely ?? current().type),
    type() {
      const [{ first, last, type, likely }, { id, types, renamed, hues }] = [current(), state.bundle];
      const known = { names: [...types, ...hues.keys(), UNKNOWN], renamed };
      const offered = type === UNKNOWN ? (likely ?? lastType ?? type) : type;
      pickType(`Type of ${pagesFrom(first, last)}`, known, offered, (chosen) => {
        lastType = chosen;
        // The bundle may have been replaced by another tab's version while the name was being typed.
        const now = state.bundle?.id === id && state.bundle.documentOf[first];
        if (now?.first !== first || now.last !== last) {
          return notify(`Those pages were changed elsewhere meanwhile, so they were not named ${chosen}.`, true);
        }
        if (current() !== now) state.moveTo(first);
        giveType(chosen);
      });
    },
    repeatType: () => (lastType ? giveType(lastType) : notify("Choose a type with T first.")),
    accept() {
      const { id, name, decision, documents, delivery } = state.bundle;
      if (!decision.accepted) {
        state.change({ ...decision, accepted: true });
        const delivered = delivery === "due" ? " Its parts are delivered in a few seconds, and only once." : "";
        const text = `Accepted ${name}, with ${count(documents.length, "document")}.${delivered}`;
        showLast(text, { "Take it back": () => takeBack(id) });
      }
      return state.goOn();
    },
    takeBack: () => takeBack(state.bundle.id),
    downloadOptions: () => $("#options").showModal(),
    async download() {
      const { id, name } = state.bundle;
      const options = new URLSearchParams([...new FormData($("#options form"))].filter(([, value]) => value));
      $("#options").close();
      notify("Writing the parts…");
      await state.session.saving;
      const href = URL.createObjectURL(await api.parts(id, options));
      element("a", { href, download: `${name.replace(/\.\w+$/, "")}.zip` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    },
    async remove() {
      const { bundle } = state;
      const owed = bundle.delivery === "due" ? " Its parts will never be delivered." : "";
      if (!confirm(`Remove ${bundle.name}, and what training learns from it?${owed} This cannot be undone.`)) return;
      await state.session.saving;
      await api.remove(bundle);
      state.session.forget(bundle.id);
      showLast(`Removed ${bundle.name}.`);
      await state.goOn();
    },
  };
}
