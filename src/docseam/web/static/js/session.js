// This tab's decisions: saved one after another, and kept for undoing.
// Until the server has a decision, the browser's storage does, so that closing the tab loses nothing.

import * as api from "./api.js";
import { Bundle } from "./bundle.js";
import { sleep } from "./dom.js";

const KEPT = "unsaved:";
const FINAL = [404, 409, 422]; // any other answer, as from a proxy or a server that is starting, may pass

function keep({ id, name, revision, decision }) {
  try {
    localStorage.setItem(KEPT + id, JSON.stringify({ id, name, revision, decision }));
  } catch {} // the storage is full or barred: leaving the page still asks first
}

export class Session {
  bundles = new Map(); // those that the history refers to, by id
  done = [];
  undone = [];
  unsaved = [];
  offline = false;
  saving = Promise.resolve();

  /** `onRejected` is given the bundle, the error, and a function to call once the person has been heard. */
  constructor({ onStatus, onRejected }) {
    Object.assign(this, { onStatus, onRejected });
    addEventListener("beforeunload", (event) => this.unsaved.length && event.preventDefault());
  }

  /** Sends what an earlier visit could not. Returns the names of those bundles. */
  resume() {
    const kept = Object.keys(localStorage).filter((key) => key.startsWith(KEPT));
    const bundles = kept.map((key) => JSON.parse(localStorage.getItem(key)));
    for (const bundle of bundles) this.send({ bundle, decision: bundle.decision });
    return bundles.map((bundle) => bundle.name);
  }

  /** The bundle as the server has it. If it was changed elsewhere, this tab may no longer undo in it. */
  async load(id) {
    await this.saving;
    const details = await api.bundle(id);
    const known = this.bundles.get(id);
    if (known && (known.revision >= details.revision || this.unsaved.some((step) => step.bundle === known))) {
      const { types, renamed, delivery, lacks_password } = details; // these change without a new revision
      return Object.assign(known, { types, renamed, delivery, lacks_password });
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

  /** A change that belongs to an earlier one, and is undone with it. */
  amend(bundle, decision, page) {
    if (this.bundles.get(bundle.id) === bundle) this.apply({ bundle, decision, page }, []);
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
    keep(step.bundle);
    this.send(step);
    return step;
  }

  send(step) {
    this.unsaved.push(step);
    this.saving = this.saving.then(() => this.save(step));
    this.onStatus();
  }

  async save(step) {
    const { bundle, decision } = step;
    const release = () => localStorage.removeItem(KEPT + bundle.id);
    if (this.unsaved[0] === step && this.unsaved[1]?.bundle === bundle) this.unsaved.shift(); // the next one holds it
    while (this.unsaved.includes(step)) {
      try {
        bundle.revision = (await api.save(bundle.id, { ...decision, revision: bundle.revision })).revision;
        this.unsaved.shift();
        this.offline = false;
        if (this.unsaved.some((later) => later.bundle === bundle)) keep(bundle);
        else release();
      } catch (error) {
        this.offline = !FINAL.includes(error.status) && error.message;
        if (!this.offline) {
          this.forget(bundle.id);
          this.onRejected(bundle, error, release);
        }
      }
      this.onStatus();
      if (this.offline) await sleep(1);
    }
  }
}
