// Small helpers for the page. Strings only ever become text nodes, so a name cannot turn into markup.

export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];

export function element(tag, { dataset, ...properties } = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  Object.assign(made.dataset, dataset);
  made.append(...children.filter(Boolean));
  return made;
}

/** A list whose unchanged rows stay as they are, with their focus and what was typed in them. */
export class Rows {
  made = new Map();

  constructor(parent) {
    this.parent = parent;
  }

  /** Each row is a function that makes its element, and then that function's arguments. */
  draw(rows) {
    const old = this.made;
    this.made = new Map();
    for (const [make, ...shown] of rows) {
      const key = make.name + JSON.stringify(shown);
      this.made.set(key, old.get(key) ?? make(...shown));
    }
    for (const [key, node] of old) if (!this.made.has(key)) node.remove();
    let next = this.parent.firstChild;
    for (const node of this.made.values()) {
      if (node === next) next = next.nextSibling;
      else this.parent.insertBefore(node, next);
    }
  }
}

export const classes = (names) => Object.keys(names).filter((name) => names[name]).join(" ");
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const pagesFrom = (first, last) => (first === last ? `page ${first}` : `pages ${first}–${last}`);
export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

const PLAIN = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ", "’": "'" }; // NFKD leaves these

/** A name without its case and the choice between a space, a hyphen and an underscore. */
export const loosely = (name) => name.normalize().toLowerCase().replace(/[\s_-]+/g, " ").trim();

/** The same, and without accents: a name as someone in a hurry types it. */
export const fold = (name) =>
  loosely(name).normalize("NFKD").replace(/[\u0300-\u036f]/g, "").replace(/[^ -~]/g, (letter) => PLAIN[letter] ?? letter);

/** Rounded down. Most confidences lie above 99%, where a decimal tells them apart. */
export function percent(chance) {
  const tenths = Math.min(999, Math.floor(chance * 1000 + 1e-6));
  return `${tenths < 990 ? Math.floor(tenths / 10) : (tenths / 10).toFixed(1)}%`;
}
