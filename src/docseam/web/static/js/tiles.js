// The first pages of a group's documents: which of them are in, and which have been seen.

import * as api from "./api.js";
import { count, element } from "./dom.js";
import { loadThumbnail } from "./thumbnails.js";

const [IN_VIEW, GLANCE] = [0.5, 300]; // a picture counts as seen once this share of it has shown for so many milliseconds

export class Tiles {
  tiles = [];

  constructor(scroller, onChange) {
    Object.assign(this, { scroller, onChange });
    const options = { root: scroller, threshold: [0, IN_VIEW] };
    this.observer = new IntersectionObserver((entries) => entries.forEach((entry) => this.notice(entry)), options);
  }

  get included() {
    return this.tiles.filter((tile) => tile.included).map((tile) => tile.member);
  }

  get excluded() {
    return this.tiles.filter((tile) => !tile.included).map((tile) => tile.member);
  }

  get chosen() {
    return this.tiles.filter((tile) => tile.included && tile.seen).map((tile) => tile.member);
  }

  show(members, included) {
    this.observer.disconnect();
    this.tiles = members.map((member, index) => ({ member, index, included }));
    this.scroller.replaceChildren(...this.tiles.map((tile) => this.make(tile)));
    this.scroller.scrollTop = this.anchor = 0;
    this.scroller.classList.toggle("picking", !included);
    this.onChange();
  }

  /** Beside the first page stands the one at which the model thinks that another document may start. */
  make(tile) {
    const { name, title, first_page: first, last_page: last, page: opening, doubted_page: doubted } = tile.member;
    const onclick = ({ shiftKey }) => this.toggle(tile, shiftKey);
    const picture = (page) => [page, element("img", { alt: `Page ${page} of ${name}`, draggable: false })];
    tile.pictures = new Map([opening, doubted].filter(Boolean).map(picture));
    const properties = { ariaPressed: tile.included, title: name, onclick, dataset: { index: tile.index } };
    tile.button = element("button", properties, ...tile.pictures.values());
    tile.button.addEventListener("load", () => this.dwell(tile), true);
    this.observer.observe(tile.button);
    const words = doubted ? `Is page ${doubted} part of it?` : count(last - first + 1, "page");
    const zoom = { className: "quiet", ariaLabel: `Enlarge ${name}`, dataset: { do: "preview", index: tile.index } };
    const caption = [element("bdi", { title: title ?? name }, title ?? name), element("small", {}, words), element("button", zoom, "⤢")];
    return element("div", { className: doubted ? "tile doubted" : "tile" }, tile.button, ...caption);
  }

  /** With `range`, all from the one that was clicked last. */
  toggle(tile, range) {
    const [from, to] = [range ? this.anchor : tile.index, tile.index].sort((a, b) => a - b);
    const included = range ? this.tiles[this.anchor].included : !tile.included;
    for (const one of this.tiles.slice(from, to + 1)) one.button.ariaPressed = one.included = included;
    this.anchor = tile.index;
    this.see(tile);
  }

  notice({ target, isIntersecting, intersectionRatio }) {
    const tile = this.tiles[target.dataset.index];
    if (tile?.button !== target) return; // of the group before
    tile.inView = intersectionRatio >= IN_VIEW;
    if ((isIntersecting || intersectionRatio) && !tile.asked) {
      tile.asked = true;
      for (const [page, image] of tile.pictures) loadThumbnail(image, api.picture(tile.member.id, page, "small"));
    }
    this.dwell(tile);
  }

  dwell(tile) {
    clearTimeout(tile.timer);
    const drawn = [...tile.pictures.values()].every((image) => image.naturalWidth);
    if (tile.inView && drawn && !tile.seen) tile.timer = setTimeout(() => this.see(tile), GLANCE);
  }

  see(tile) {
    tile.seen = true;
    tile.button.parentElement.classList.add("seen");
    this.onChange();
  }
}
