// The Train button with its progress and outcome, and the list of types.

import * as api from "./api.js";
import { $, Rows, count, element } from "./dom.js";
import { failed, showLast } from "./notices.js";
import { pickType } from "./picker.js";

const FEW = 5; // examples, below which a type is marked as wanting more
const rows = new Rows($("#training tbody"));
let known = { types: [], renamed: {} };

export async function drawTraining() {
  const [{ status, message, step, steps }, listed] = await Promise.all([api.training(), api.types()]);
  const [running, { types }] = [status === "running", (known = listed)];
  const examples = types.reduce((sum, type) => sum + type.examples, 0);
  $("#training header p").textContent = types.length
    ? `${count(examples, "example")} of ${count(types.length, "type")}`
    : "There are no types yet. Name some groups, or accept a bundle.";
  $("#training [data-do=train]").disabled = running || status === "unavailable";
  $("[data-do=stopTraining]").hidden = $("#outcome progress").hidden = !running;
  $("[data-do=promote]").hidden = status !== "kept";
  Object.assign($("#outcome"), { hidden: !message, className: status });
  if ($("#outcome p").textContent !== message) $("#outcome p").textContent = message;
  if (steps) Object.assign($("#outcome progress"), { max: steps, value: step - 0.5 });
  else $("#outcome progress").removeAttribute("value");
  $("#training table").hidden = !types.length;
  rows.draw(types.map((type) => [row, type]));
}

function row({ name, examples, learnt }) {
  const notes = [!learnt && "not learnt yet", examples < FEW && "more examples would help"].filter(Boolean).join("; ");
  const properties = { ariaLabel: `Rename or merge ${name}`, dataset: { do: "renameType", name } };
  const cells = [element("bdi", {}, name), examples.toLocaleString("en"), notes, element("button", properties, "Rename or merge")];
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
}

export function trainingCommands(state) {
  async function rename(old, chosen) {
    const merges = known.types.some((type) => type.name === chosen);
    if (chosen === old || (merges && !confirm(`Merge ${old} into ${chosen}? They cannot be told apart again.`))) return;
    await api.rename(old, chosen);
    showLast(merges ? `Merged ${old} into ${chosen}.` : `Renamed ${old} to ${chosen}.`);
    await drawTraining();
  }

  return {
    async train() {
      await state.go("training");
      await api.train();
      await drawTraining();
    },
    stopTraining: () => api.stopTraining().then(drawTraining),
    promote: () => api.promote().then(drawTraining),
    renameType({ name }) {
      const others = { names: known.types.map((type) => type.name).filter((other) => other !== name), renamed: {} };
      pickType(`Rename ${name}, or merge it into another type`, others, null, (chosen) => rename(name, chosen).catch(failed));
    },
  };
}
