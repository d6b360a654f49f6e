// Chooses a type, or makes a new one.

import { UNKNOWN } from "./bundle.js";
import { $, element } from "./dom.js";

const [dialog, input, list] = [$("#picker"), $("#picker input"), $("#choices")];
const fold = (text) => text.toLowerCase().replaceAll("_", " ");
let types, choices, index, onChosen;

export function pickType(title, known, current, callback) {
  [types, onChosen] = [[...new Set([...known.filter((type) => type !== UNKNOWN), UNKNOWN])], callback];
  $("#picker-title").textContent = title;
  input.value = "";
  dialog.showModal();
  filter();
  select(Math.max(0, types.indexOf(current)));
}

function filter() {
  const typed = input.value.trim().replace(/\s+/g, " ");
  const wanted = fold(typed);
  const rank = (type) => (fold(type) !== wanted) + !fold(type).startsWith(wanted);
  choices = types.filter((type) => fold(type).includes(wanted)).sort((a, b) => rank(a) - rank(b));
  if (typed && !types.some((type) => fold(type) === wanted)) choices.push(typed);
  const options = choices.map((type, number) => {
    const note = !types.includes(type) ? "new type" : type === UNKNOWN && "teaches only the cuts";
    const properties = { id: `choice-${number}`, role: "option", onclick: () => choose(number) };
    return element("li", properties, element("bdi", {}, type), note && element("small", {}, note));
  });
  list.replaceChildren(...options);
  select(0);
}

function select(number) {
  index = (number + choices.length) % choices.length;
  [...list.children].forEach((option, other) => (option.ariaSelected = other === index));
  input.setAttribute("aria-activedescendant", `choice-${index}`);
  list.children[index].scrollIntoView({ block: "nearest" });
}

function choose(number) {
  dialog.close();
  onChosen(choices[number]);
}

input.addEventListener("input", filter);
input.addEventListener("keydown", (event) => {
  const action = { ArrowDown: () => select(index + 1), ArrowUp: () => select(index - 1), Enter: () => choose(index) };
  if (!action[event.key] || event.isComposing) return;
  event.preventDefault();
  action[event.key]();
});
