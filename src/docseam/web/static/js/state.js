// Which bundle is open and where the cursor is, kept in step with the server.

import * as api from "./api.js";
import { $, notify } from "./dom.js";
import { drawQueue } from "./queue.js";
import { Session } from "./session.js";
import { drawBundle, drawEmpty, drawSaving } from "./view.js";

export class ReviewState {
  bundle = null;
  cursor = 1;
  queue = { model: null, outdated: 0, bundles: [] };
  opening = null; // the bundle on its way; meanwhile no key may act on the one that is leaving
  polls = 0;

  session = new Session({
    onStatus: () => drawSaving(this.session),
    onRejected: (bundle, error) => {
      const why = error.status === 409 ? "it was changed in another tab, and you now see that version" : error.message;
      notify(`Your last change to ${bundle.name} was not saved: ${why}.`, true);
      this.open(bundle.id);
    },
  });

  /** The bundles that can be opened, as the list shows them. */
  listed(...statuses) {
    return statuses.flatMap((status) => this.queue.bundles.filter((entry) => entry.status === status));
  }

  show(bundle, cursor) {
    const switched = bundle?.id !== this.bundle?.id;
    if (bundle !== this.bundle) $("#picker").close();
    this.bundle = bundle;
    if (bundle) drawBundle(bundle, (this.cursor = Math.max(1, Math.min(bundle.pages, cursor))));
    else drawEmpty(this.queue);
    drawSaving(this.session);
    if (!switched) return;
    history.replaceState(null, "", `${location.href.split("#")[0]}#${bundle?.id ?? ""}`);
    drawQueue(this.queue, bundle?.id);
    $("#queue .open")?.scrollIntoView({ block: "nearest" });
  }

  moveTo(page) {
    if (page !== undefined) this.show(this.bundle, page);
  }

  change(decision) {
    if (this.bundle.decision.accepted) notify("Training leaves this bundle out until you accept it again.");
    this.session.change(this.bundle, decision, this.cursor);
    this.moveTo(this.cursor);
  }

  async open(id) {
    const ticket = (this.opening = { id });
    try {
      const bundle = await this.session.load(id);
      if (this.opening === ticket) this.show(bundle, id === this.bundle?.id ? this.cursor : (bundle?.doubts[0] ?? 1));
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
    if (this.opening || this.session.unsaved.length || this.bundle !== before) return;
    const listed = this.listed("ready", "accepted");
    const own = listed.find((entry) => entry.id === this.bundle?.id);
    if (own && own.revision <= this.bundle.revision) return;
    const next = own ?? listed.find((entry) => entry.id === preferred) ?? this.listed("ready")[0];
    if (next) await this.open(next.id);
    else this.show(null);
  }

  /** On to the least certain of the others, once this one's acceptance is safe. */
  async goOn() {
    const [ticket, { id }] = [(this.opening = {}), this.bundle];
    await this.session.saving;
    const queue = await api.queue().catch(() => this.queue);
    if (this.opening !== ticket) return;
    [this.opening, this.queue] = [null, queue];
    this.polls++; // a poll that is under way knows less
    drawQueue(queue, id);
    const next = this.listed("ready").find((entry) => entry.id !== id);
    if (next) await this.open(next.id);
    else this.show(null);
  }
}
