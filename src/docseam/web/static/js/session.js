// This tab's decisions: saved one after another, and kept for undoing.

import * as api from "./api.js";
import { Bundle } from "./bundle.js";
import { sleep } from "./dom.js";

export class Session {
  bundles = new Map(); // those that the history refers to, by id
  done = [];
  undone = [];
  unsaved = [];
  offline = false;
  saving = Promise.resolve();

  constructor({ onStatus, onRejected }) {
    Object.assign(this, { onStatus, onRejected });
    addEventListener("beforeunload", (event) => this.unsaved.length && event.preventDefault());
  }

  /** The bundle as the server has it. If it was changed elsewhere, this tab may no longer undo in it. */
  async load(id) {
    await this.saving;
    const details = await api.bundle(id);
    const known = this.bundles.get(id);
    if (known && (known.revision >= details.revision || this.unsaved.some((step) => step.bundle === known))) {
      return Object.assign(known, { types: details.types });
    }
    this.forget(id);
    return ["ready", "accepted"].includes(details.status) ? new Bundle(details) : null;
  }

  forget(id) {
    this.bundles.delete(id);
    for (const list of ["done", "undone", "unsaved"]) this[list] = this[list].filter((step) => step.bundle.id !== id);
  }

  change(bundle, decision, page) {
    this.bundles.set(bundle.id, bundle);
    this.undone = [];
    this.apply({ bundle, decision, page }, this.done);
  }

  undo() {
    return this.done.length ? this.apply(this.done.pop(), this.undone) : null;
  }

  redo() {
    return this.undone.length ? this.apply(this.undone.pop(), this.done) : null;
  }

  apply(step, history) {
    history.push({ ...step, decision: step.bundle.decision });
    step.bundle.decide(step.decision);
    this.unsaved.push(step);
    this.saving = this.saving.then(() => this.save(step));
    this.onStatus();
    return step;
  }

  async save(step) {
    const { bundle, decision } = step;
    if (this.unsaved[0] === step && this.unsaved[1]?.bundle === bundle) this.unsaved.shift(); // the next one holds it
    while (this.unsaved.includes(step)) {
      try {
        bundle.revision = (await api.save(bundle.id, { ...decision, revision: bundle.revision })).revision;
        this.unsaved.shift();
        this.offline = false;
      } catch (error) {
        this.offline = error.status && error.status < 500 ? false : error.message;
        if (!this.offline) {
          this.forget(bundle.id);
          this.onRejected(bundle, error);
        }
      }
      this.onStatus();
      if (this.offline) await sleep(1);
    }
  }
}
