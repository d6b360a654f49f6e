// The grid of pages. Only the rows in view exist, and a page keeps its place whatever is cut.

import * as api from "./api.js";
import { classes, element, pagesFrom, percent } from "./dom.js";
import { loadThumbnail } from "./thumbnails.js";

const NARROWEST = 176;
const LOWEST = 110; // a picture's least height, in a low window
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
    if (bundle !== this.bundle || bundle.lacks_password !== this.locked) {
      this.cells.clear();
      this.runs.replaceChildren();
      this.sheet.replaceChildren(this.runs);
    }
    Object.assign(this, { bundle, cursor, locked: bundle.lacks_password });
    if (!this.sheet.clientWidth) return; // another view is in front
    this.columns = Math.max(1, Math.floor(this.sheet.clientWidth / NARROWEST));
    this.width = Math.floor(this.sheet.clientWidth / this.columns);
    const room = Math.max(LOWEST, this.scroller.clientHeight - LABELS);
    this.height = Math.round(Math.min(Math.min(this.width - 40, 240) * Math.SQRT2, room)) + LABELS;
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
    const image = element("img", { alt: `Page ${page}`, draggable: false, dataset: { repeats: "" } });
    const seam = page > 1 && element("button", { className: "seam", tabIndex: -1 }, element("span"));
    const frame = element("div", { className: "frame" }, image);
    const remark = this.bundle.separators.has(page) ? "Separator" : this.bundle.blanks.has(page) && "Blank";
    const blank = remark && element("span", { className: "blank" }, remark);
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
    // A click on a doubt asks to see it, since it may as well be right as wrong.
    seam.dataset.do = doubtful ? "zoom" : "cut";
    const action = doubtful ? "Look at the doubtful seam" : cut ? "Remove the cut" : "Cut";
    seam.title = seam.ariaLabel = `${action} before page ${page}.${opinion}`;
  }

  /** The part of a document that lies in one row. */
  run(page) {
    const { first, last, type, hue, confidence, state, reasons, likely } = this.bundle.documentOf[page];
    const end = Math.min(last, (this.rowOf(page) + 1) * this.columns);
    const [opens, flagged, proposed] = [page === first, reasons.length > 0, state === "proposed" && hue !== null];
    const button = (className, command, title, ...content) =>
      element("button", { className, tabIndex: -1, title, dataset: { do: command } }, ...content);
    const name = element("bdi", {}, likely || proposed ? `${likely ?? type}?` : type);
    const label = button("label", "type", `${type}, ${pagesFrom(first, last)}. Click to change the type.`, name);
    const yes = opens && (likely || proposed) && button("yes", "confirmType", `Confirm ${likely ?? type}`, "✓");
    const settled = state && state !== "proposed" ? "confirmed" : confidence !== null && percent(confidence);
    const words = flagged ? reasons.join(", ") : settled;
    const badge = opens && words && element("small", { title: words }, words);
    const className = classes({ run: true, opens, closes: end === last, unknown: hue === null, flagged });
    const run = element("div", { className }, label, yes, badge);
    run.style.setProperty("--pages", end - page + 1);
    run.style.setProperty("--hue", hue ?? 0);
    this.place(run, page);
    return run;
  }
}
