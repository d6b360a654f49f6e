// Chooses a type, or makes a new one. Enter takes what was typed, and never a name that merely resembles it.

import { UNKNOWN } from "./bundle.js";
import { $, element, fold, loosely } from "./dom.js";

/** The choices for what was typed, best first. A type's former name leads to its present one. */
function choicesFor(typed, names, renamed) {
  if (!typed) return names;
  const wanted = fold(typed);
  const former = Object.keys(renamed).filter((old) => loosely(old) === loosely(typed));
  const exact = names.filter((name) => loosely(name) === loosely(typed)).sort((a, b) => (b === typed) - (a === typed));
  const same = [...exact, ...former.map((old) => renamed[old])];
  const accented = names.filter((name) => fold(name) === wanted);
  const near = names.filter((name) => fold(name).includes(wanted));
  near.sort((a, b) => fold(b).startsWith(wanted) - fold(a).startsWith(wanted));
  return [...new Set([...same, ...accented, ...(same.length ? [] : [typed]), ...near])];
}

/** A text box with its list of choices. */
export class TypeBox {
  constructor(box, onChosen) {
    [this.input, this.list] = box.children;
    this.onChosen = onChosen;
    Object.assign(this.input, { role: "combobox", ariaExpanded: true, maxLength: 100, autocomplete: "off" });
    this.input.spellcheck = false;
    this.input.setAttribute("aria-controls", this.list.id);
    this.list.role = "listbox";
    this.list.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus
    this.input.addEventListener("input", () => this.filter());
    this.input.addEventListener("keydown", (event) => {
      const by = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
      if (by === undefined || event.isComposing) return;
      event.preventDefault();
      if (by) this.select(this.index + by);
      else if (!event.repeat && this.choice) this.onChosen(this.choice);
    });
    this.offer({ names: [], renamed: {} });
  }

  get choice() {
    return this.choices[this.index];
  }

  offer({ names, renamed }, typed = "") {
    Object.assign(this, { names: [...new Set(names)], renamed });
    this.input.value = typed;
    this.filter();
  }

  filter() {
    const typed = this.input.value.normalize().trim().replace(/\s+/g, " ");
    this.choices = choicesFor(typed, this.names, this.renamed);
    const options = this.choices.map((name, number) => {
      const former = name === this.renamed[typed.toLowerCase()] && name.toLowerCase() !== typed.toLowerCase();
      const remark = former ? `was ${typed}` : !this.names.includes(name) && "new type";
      const note = name === UNKNOWN ? "teaches only the cuts" : remark;
      const properties = { id: `${this.list.id}-${number}`, role: "option", onclick: () => this.onChosen(name) };
      return element("li", properties, element("bdi", {}, name), note && element("small", {}, note));
    });
    this.list.replaceChildren(...options);
    this.index = -1;
    if (typed) this.select(0);
  }

  select(number) {
    if (!this.choices.length) return;
    this.index = (number + this.choices.length) % this.choices.length;
    [...this.list.children].forEach((option, other) => (option.ariaSelected = other === this.index));
    this.input.setAttribute("aria-activedescendant", this.list.children[this.index].id);
    this.list.children[this.index].scrollIntoView({ block: "nearest" });
  }
}

let onPicked;
const box = new TypeBox($("#picker .type-box"), (name) => {
  $("#picker").close();
  onPicked(name);
});

/** Asks in a dialog. `known` has the `names` of the types, and what former ones were `renamed` to. */
export function pickType(title, known, offered, callback) {
  onPicked = callback;
  $("#picker-title").textContent = title;
  box.offer(known);
  $("#picker").showModal();
  if (box.choices.includes(offered)) box.select(box.choices.indexOf(offered));
}
