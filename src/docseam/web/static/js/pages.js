// The grid of pages. Only the rows in view exist, and a page keeps its place whatever is cut.

import * as api from "./api.js";
import { classes, element, percent } from "./dom.js";
import { loadThumbnail } from "./thumbnails.js";

const NARROWEST = 176;
const LABELS = 84; // a row's height beside its pictures, as in pages.css

export class Pages {
  cells = new Map(); // by page: its `cell`, the `run` that starts there if any, and what they were drawn for

  constructor(scroller, onScroll) {
    Object.assign(this, { scroller, onScroll, sheet: scroller.firstElementChild, runs: element("div") });
    scroller.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.bundle && this.show(this.bundle, this.cursor)).observe(scroller);
  }

  show(bundle, cursor) {
    if (bundle.id !== this.bundle?.id) this.scroller.scrollTop = 0;
    if (bundle !== this.bundle) {
      this.cells.clear();
      this.runs.replaceChildren();
      this.sheet.replaceChildren(this.runs);
    }
    Object.assign(this, { bundle, cursor });
    this.columns = Math.max(1, Math.floor(this.sheet.clientWidth / NARROWEST));
    this.width = Math.floor(this.sheet.clientWidth / this.columns);
    this.height = Math.round(Math.min(this.width - 40, 240) * Math.SQRT2) + LABELS;
    this.sheet.style.height = `${Math.ceil(bundle.pages / this.columns) * this.height}px`;
    this.sheet.style.setProperty("--width", `${this.width}px`);
    this.sheet.style.setProperty("--height", `${this.height}px`);
    const top = this.rowOf(cursor) * this.height;
    const { scrollTop, clientHeight } = this.scroller;
    this.scroller.scrollTop = Math.min(top, Math.max(scrollTop, top + this.height + 4 - clientHeight));
    this.draw();
  }

  get screenful() {
    return this.columns * Math.max(1, Math.floor(this.scroller.clientHeight / this.height));
  }

  rowOf(page) {
    return Math.floor((page - 1) / this.columns);
  }

  /** The first and last page in view, with `spare` rows above and below. */
  range(spare) {
    const { scrollTop, clientHeight } = this.scroller;
    const first = Math.max(0, Math.floor(scrollTop / this.height) - spare) * this.columns + 1;
    const last = (Math.ceil((scrollTop + clientHeight) / this.height) + spare) * this.columns;
    return [first, Math.min(this.bundle.pages, last)];
  }

  draw() {
    const [[first, last], seen] = [this.range(1), this.range(0)]; // before any change, which would force a layout
    for (const [page, { cell, run }] of this.cells) {
      if (page < first || page > last) {
        cell.remove();
        run?.remove();
        this.cells.delete(page);
      }
    }
    for (let page = first; page <= last; page++) {
      if (!this.cells.has(page)) this.cells.set(page, { cell: this.cell(page) });
      this.update(this.cells.get(page), page);
    }
    this.onScroll(seen);
  }

  place(node, page) {
    node.dataset.page = page;
    node.style.translate = `${((page - 1) % this.columns) * this.width}px ${this.rowOf(page) * this.height}px`;
  }

  cell(page) {
    const image = element("img", { alt: `Page ${page}`, draggable: false });
    const seam = page > 1 && element("button", { className: "seam", tabIndex: -1 }, element("span"));
    if (seam) seam.dataset.do = "cut";
    const frame = element("div", { className: "frame" }, image);
    const blank = this.bundle.blanks.has(page) && element("span", { className: "blank" }, "Blank");
    const number = element("span", { className: "number" }, `${page}`);
    const cell = element("div", { className: "page" }, frame, blank, number, seam);
    this.sheet.append(cell);
    loadThumbnail(image, api.picture(this.bundle.id, page, "small"));
    return cell;
  }

  /** Touches only what has changed. */
  update(entry, page) {
    const [{ cell }, cut, doubtful] = [entry, this.bundle.starts(page), this.bundle.isDoubtful(page)];
    cell.classList.toggle("current", page === this.cursor);
    const shown = JSON.stringify([this.bundle.documentOf[page], doubtful, this.width, this.columns]);
    if (shown === entry.shown) return;
    entry.shown = shown;
    cell.classList.toggle("cut", cut);
    cell.classList.toggle("doubtful", doubtful);
    this.place(cell, page);
    entry.run?.remove();
    entry.run = cut || (page - 1) % this.columns === 0 ? this.run(page) : null;
    const later = entry.run && [...this.runs.children].find((run) => Number(run.dataset.page) > page);
    if (entry.run) this.runs.insertBefore(entry.run, later); // in order, for a screen reader
    const seam = cell.querySelector(".seam");
    if (!seam) return;
    const chance = this.bundle.start_chance[page - 1];
    const opinion = chance === undefined ? "" : ` The model gives a cut here ${percent(chance)}.`;
    seam.title = seam.ariaLabel = `${cut ? "Remove the cut" : "Cut"} before page ${page}.${opinion}`;
  }

  /** The part of a document that lies in one row. */
  run(page) {
    const { first, last, type, hue, confidence, edited, flagged } = this.bundle.documentOf[page];
    const end = Math.min(last, (this.rowOf(page) + 1) * this.columns);
    const verdict = edited ? "edited" : confidence !== null && percent(confidence);
    const title = `${type}, pages ${first}–${last}. Click to change the type.`;
    const label = element("button", { className: "label", tabIndex: -1, title }, element("bdi", {}, type));
    const words = flagged && verdict ? `check · ${verdict}` : verdict;
    const badge = page === first && verdict && element("small", {}, words);
    label.dataset.do = "type";
    const state = { run: true, opens: page === first, closes: end === last, unknown: hue === null, flagged };
    const run = element("div", { className: classes(state) }, label, badge);
    run.style.setProperty("--pages", end - page + 1);
    run.style.setProperty("--hue", hue ?? 0);
    this.place(run, page);
    return run;
  }
}
