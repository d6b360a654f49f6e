// Which view is in front, which bundle is open and where the cursor is, kept in step with the server.

import * as api from "./api.js";
import { $ } from "./dom.js";
import { notify, showLast } from "./notices.js";
import { drawQueue, isListed } from "./queue.js";
import { Session } from "./session.js";
import { drawUploads } from "./uploads.js";
import { drawBundle, drawEmpty, drawSaving, drawScreen } from "./view.js";

export class ReviewState {
  screen = "bundles";
  bundle = null;
  cursor = 1;
  queue = { model: null, outdated: 0, bundles: [] };
  opening = null; // the bundle on its way; meanwhile no key may act on the one that is leaving
  polls = 0;

  session = new Session({
    onStatus: () => drawSaving(this.session),
    onRejected: (bundle, error, release) => this.reject(bundle, error, release),
  });

  /** `screens` has a function for each view other than the bundles', to call when it comes to the front. */
  constructor(screens) {
    this.screens = screens;
  }

  /** `place` is a view's name or a bundle's id. */
  async start(place) {
    drawScreen(this.screen);
    const resumed = this.session.resume();
    if (resumed.length) notify(`Saving your earlier changes to ${resumed.join(", ")}.`);
    await (Object.hasOwn(this.screens, place) ? this.go(place) : this.refresh(place));
  }

  async go(screen) {
    document.body.classList.remove("menu");
    showLast();
    [this.screen, this.bundle, this.opening] = [screen, null, null];
    drawScreen(screen);
    this.remember(screen === "bundles" ? "" : screen);
    await this.refresh(this.lastId);
    await this.screens[screen]?.();
  }

  remember(place) {
    history.replaceState(null, "", `${location.href.split("#")[0]}#${place}`);
  }

  isAtHand() {
    return this.bundle && !this.opening;
  }

  /** The bundles that have these statuses, in the list's order. */
  listed(...statuses) {
    return statuses.flatMap((status) => this.queue.bundles.filter((entry) => entry.status === status));
  }

  show(bundle, cursor) {
    const switched = bundle?.id !== this.bundle?.id;
    if (this.screen !== "bundles") drawScreen((this.screen = "bundles"));
    this.bundle = bundle;
    if (bundle) drawBundle(bundle, (this.cursor = Math.max(1, Math.min(bundle.pages, cursor))));
    else drawEmpty(this.queue);
    drawSaving(this.session);
    if (!switched) return;
    this.remember((this.lastId = bundle?.id ?? ""));
    drawQueue(this.queue, bundle?.id);
    $("#queue .open")?.scrollIntoView({ block: "nearest" });
  }

  moveTo(page) {
    if (page !== undefined) this.show(this.bundle, page);
  }

  change(decision) {
    if (this.bundle.decision.accepted) showLast(`${this.bundle.name} is no longer accepted. Accept it again when it is right.`);
    this.session.change(this.bundle, decision, this.cursor);
    this.moveTo(this.cursor);
  }

  /** The refused version stays on offer, also after a reload, until the person chooses. */
  reject({ id, name, decision }, error, release) {
    const useMine = async () => {
      await this.open(id);
      if (this.bundle?.id === id) this.change(decision);
    };
    const stale = error.status === 409;
    const why = stale ? "it was changed in another tab, and you now see that version" : error.message;
    const actions = stale ? { "Use my version": useMine, "Keep this one": release } : { Dismiss: release };
    showLast();
    notify(`Your changes to ${name} were not saved: ${why}.`, true, actions);
    if (this.screen === "bundles") this.open(id);
  }

  async open(id, page) {
    const ticket = (this.opening = { id });
    try {
      const bundle = await this.session.load(id);
      page ??= id === this.bundle?.id ? this.cursor : (bundle?.doubts[0] ?? 1);
      if (this.opening === ticket) this.show(bundle, page);
    } catch (error) {
      if (error.status === 404 && this.opening === ticket) this.show(null);
      else notify(`The bundle could not be opened: ${error.message}.`, true);
    }
    if (this.opening === ticket) this.opening = null;
  }

  /** Fetch the queue, then follow what other tabs did, and open a bundle if none is open. */
  async refresh(preferred) {
    const [number, before] = [++this.polls, this.bundle];
    await this.session.saving;
    const queue = await api.queue();
    if (number !== this.polls) return;
    drawQueue((this.queue = queue), this.bundle?.id);
    drawUploads(queue);
    if (this.screen !== "bundles" || this.opening || this.session.unsaved.length || this.bundle !== before) return;
    const listed = this.listed("ready", "accepted");
    const own = listed.find((entry) => entry.id === this.bundle?.id);
    const settled = own?.delivery === this.bundle?.delivery && !this.bundle?.lacks_password;
    if (own && own.revision <= this.bundle.revision && settled) return;
    const next = own ?? listed.find((entry) => entry.id === preferred) ?? this.nextToReview();
    if (before && !own) notify(`${before.name} was removed, or is being split again.`);
    if (next) await this.open(next.id);
    else this.show(null);
  }

  /** The least certain bundle, of those that the search shows if there are any. */
  nextToReview(except) {
    const ready = this.listed("ready").filter((entry) => entry.id !== except);
    return ready.find(isListed) ?? ready[0];
  }

  /** On to the next bundle, once this one's acceptance is safe. */
  async goOn() {
    const [ticket, { id }] = [(this.opening = {}), this.bundle];
    await this.session.saving;
    const queue = await api.queue().catch(() => this.queue);
    if (this.opening !== ticket) return;
    [this.opening, this.queue] = [null, queue];
    this.polls++; // a poll that is under way knows less
    drawQueue(queue, id);
    const next = this.nextToReview(id);
    if (next) await this.open(next.id);
    else this.show(null);
  }
}
