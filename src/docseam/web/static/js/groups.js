// Names documents a group of look-alikes at a time. A document is named only once its picture has been in view.

import * as api from "./api.js";
import { $, Rows, classes, count, element, pagesFrom, sleep } from "./dom.js";
import { failed, notify, showLast } from "./notices.js";
import { TypeBox } from "./picker.js";
import { loadThumbnail } from "./thumbnails.js";
import { Tiles } from "./tiles.js";

const box = new TypeBox($("#naming .type-box"), (type) => name(type).catch(failed));
const tiles = new Tiles($("#tiles"), drawButton);
const rows = new Rows($("#group-list"));
let groups = []; // each has `members`; the last may be the `odd` ones, which are alike in nothing
let [current, known, untyped, busy, visits] = [null, { names: [], renamed: {} }, 0, false, 0];
let named = []; // for undoing

function say(title, words) {
  [$("#groups h2").textContent, $("#groups header p").textContent] = [title, words];
}

/** The server reads first pages for a while at each request, and answers with groups once it has them all. */
export async function enterGroups() {
  const visit = ++visits;
  const isWanted = () => visit === visits && document.body.dataset.screen === "groups";
  [groups, named] = [[], []];
  show(null);
  $("#all-named").hidden = true;
  say("Grouping…", "");
  let answer;
  while (isWanted() && (answer = await api.groups($("#whole").checked)) && (answer.unread || answer.splitting)) {
    if (!isWanted()) return;
    Object.assign($("#groups > progress"), { hidden: false, max: answer.untyped, value: answer.untyped - answer.unread });
    const left = answer.unread ? `${count(answer.unread, "first page")} to read` : `${count(answer.splitting, "file")} to split`;
    say("Grouping…", `There ${/^1 /.test(left) ? "is" : "are"} still ${left}.`);
    if (!answer.unread) await sleep(1);
  }
  const { types, renamed } = await api.types();
  if (!isWanted()) return;
  $("#groups > progress").hidden = true;
  [known, untyped] = [{ names: types.map((type) => type.name), renamed }, answer.untyped];
  groups = answer.groups.map((members, index) => ({ members, title: commonTitle(members) ?? `Group ${index + 1}` }));
  groups.push({ members: answer.odd, odd: true, title: "The odd ones" });
  show(groups.find((group) => group.members.length));
}

function commonTitle(members) {
  const alike = Map.groupBy(members.map((member) => member.title).filter(Boolean), (title) => title.toLowerCase());
  return [...alike.values()].sort((a, b) => b.length - a.length)[0]?.[0];
}

function show(group, typed) {
  current = group;
  const left = groups.filter((one) => one.members.length);
  rows.draw(left.map((one) => [row, groups.indexOf(one), one.members[0], one.title, one.members.length, one === group]));
  $("#group-list .open")?.scrollIntoView({ block: "nearest" });
  [$("#naming").hidden, $("#all-named").hidden] = [!group, Boolean(group && !group.odd)];
  tiles.show(group?.members ?? [], !group?.odd);
  box.offer(known, typed);
  if (!group) {
    if (untyped) return say("These are named", `Group again for the other ${count(untyped, "document")}.`);
    return say("Nothing to name", "Every document has a type. Train, or add more files.");
  }
  const [title, advice] = group.odd
    ? ["The odd ones", "Pick those of one type, and name them. You may leave the rest."]
    : [`${count(group.members.length, "document")} that look alike`, "Click those that do not belong, then name the rest."];
  say(title, `${advice} ${untyped.toLocaleString("en")} in all have no type.`);
  focusBox();
}

/** Not on a tablet, whose keyboard would cover the pictures. */
const focusBox = () => matchMedia("(pointer: fine)").matches && box.input.focus({ preventScroll: true });

function row(index, { id, page }, title, size, open) {
  const image = element("img", { alt: "" });
  loadThumbnail(image, api.picture(id, page, "small"));
  const properties = { className: classes({ entry: true, open }), ariaCurrent: open, dataset: { do: "openGroup", index } };
  return element("button", properties, image, element("bdi", {}, title), element("small", {}, count(size, "document")));
}

function drawButton() {
  const [seen, all] = [tiles.chosen.length, tiles.included.length];
  $("[data-do=nameGroup]").textContent = seen < all ? `Name the ${seen} seen, of ${all}` : `Name ${count(seen, "document")}`;
}

function after(group) {
  const at = groups.indexOf(group);
  return [...groups.slice(at + 1), ...groups.slice(0, at + 1)].find((one) => one.members.length);
}

/** The strays join the odd ones. Those not yet seen stay, under the same name. */
async function name(type) {
  const [group, chosen, strays] = [current, tiles.chosen, current.odd ? [] : tiles.excluded];
  if (busy) return;
  if (!chosen.length) return notify(group.odd ? "Pick some documents first." : "No document of this group has been in view yet.");
  const before = { group, untyped, members: groups.map((one) => one.members) };
  const places = chosen.map(({ id, first_page, last_page }) => ({ id, first_page, last_page }));
  const changes = await once(api.name(places, type));
  if (!groups.includes(group)) return; // they were grouped again meanwhile
  named.push({ ...before, changes });
  const gone = new Set([...chosen, ...strays]);
  group.members = group.members.filter((member) => !gone.has(member));
  groups.at(-1).members = [...groups.at(-1).members, ...strays];
  untyped -= chosen.length;
  known.names = [...known.names, type].sort((a, b) => a.localeCompare(b));
  showLast(`Named ${count(chosen.length, "document")} ${type}.`, { Undo: undo });
  if (group.members.length) show(group, group.odd ? "" : type);
  else show(after(group));
}

async function undo() {
  if (busy || !named.length) return;
  const { group, members, changes, ...step } = named.at(-1);
  await once(api.unname(changes));
  named.pop();
  groups.forEach((one, index) => (one.members = members[index]));
  untyped = step.untyped;
  showLast("The name was taken back.", named.length ? { "Undo the one before": undo } : {});
  show(group);
}

async function once(request) {
  busy = true;
  return request.finally(() => (busy = false));
}

export const groupCommands = {
  regroup() {
    showLast();
    return enterGroups();
  },
  skipGroup: () => show(after(current)),
  openGroup({ index }) {
    document.body.classList.remove("menu");
    show(groups[index]);
  },
  nameGroup: () => (box.choice ? name(box.choice) : box.input.focus()),
  preview({ index }) {
    const { id, first_page: first, last_page: last } = current.members[index];
    const pages = Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
    const picture = (page) => element("img", { loading: "lazy", alt: `Page ${page}`, src: api.picture(id, page, "large") });
    $("#preview > div").replaceChildren(...pages.map(picture));
    $("#preview").ariaLabel = `${pagesFrom(first, last)}, enlarged`;
    Object.assign($("#preview [data-do=open]").dataset, { id, at: first });
    $("#preview").showModal();
  },
};

$("#whole").addEventListener("change", () => groupCommands.regroup().catch(failed));
$("#tiles").addEventListener("click", (event) => event.detail && !event.target.closest("[data-do]") && focusBox());
box.input.addEventListener("keydown", (event) => {
  const by = { PageDown: 1, PageUp: -1 }[event.key];
  if (by) $("#tiles").scrollBy(0, 0.6 * by * $("#tiles").clientHeight);
  else if (event.key === "z" && (event.ctrlKey || event.metaKey) && !box.input.value) undo().catch(failed);
  else return;
  event.preventDefault();
});
