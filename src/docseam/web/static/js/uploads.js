// Takes files and folders, dropped or picked, sends them one at a time, and accounts for each.

import * as api from "./api.js";
import { $, Rows, count, element, sleep } from "./dom.js";
import { notify } from "./notices.js";
import { unopened } from "./queue.js";

const isLitter = (name) => /^(\.|~\$)|^(__MACOSX|@eaDir|(eh)?thumbs\.db|desktop\.ini)$/i.test(name);
const KINDS = { refused: "refused", waiting: "being split", added: "added", there: "here already" };
const rows = new Rows($("#uploads > div"));
const waiting = [];
let sent = []; // the server's answer for each file of the latest batch
let latest = { bundles: [] };

export function acceptUploads() {
  for (const input of [$("#files"), $("#folder")]) {
    input.addEventListener("change", () => {
      send([...input.files].filter((file) => !file.webkitRelativePath.split("/").slice(1).some(isLitter)));
      input.value = "";
    });
  }
  addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", event.dataTransfer.types.includes("Files"));
  });
  addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dropping"));
  addEventListener("drop", async (event) => {
    event.preventDefault();
    document.body.classList.remove("dropping");
    const dropped = [...event.dataTransfer.items].filter((item) => item.kind === "file").map(filesOf);
    if (dropped.length) send((await Promise.all(dropped)).flat());
  });
  addEventListener("beforeunload", (event) => waiting.length && event.preventDefault());
}

async function send(files) {
  if (!files.length) return notify("There is no file in there.");
  const running = waiting.length > 0;
  if (!running) sent = [];
  for (const file of files) waiting.push(file);
  while (!running && waiting.length) {
    drawUploads(latest);
    sent.push(...(await sendOne(waiting[0])));
    waiting.shift();
    if (!waiting.length) dispatchEvent(new Event("added"));
  }
}

async function sendOne(file) {
  for (;;) {
    try {
      return (await api.add(file)).files;
    } catch (error) {
      if (error.status !== 429) return [{ name: file.name, error: error.message }];
      await sleep(2);
    }
  }
}

/** The summary follows the queue, since most refusals come only when a file is opened. */
export function drawUploads(queue) {
  latest = queue;
  if (!sent.length && !waiting.length) return;
  const entries = new Map(queue.bundles.map((entry) => [entry.id, entry]));
  for (const file of sent) file.entry = entries.get(file.id) ?? (file.entry && { ...file.entry, id: null, locked: false });
  const kinds = Map.groupBy(sent, ({ entry, error, new: fresh }) => {
    if (entry ? entry.status === "refused" : error) return "refused";
    return !fresh ? "there" : !entry || entry.status === "waiting" ? "waiting" : "added";
  });
  const [summary, drawn] = [waiting.length ? [`${count(waiting.length, "file")} to send`] : [], []];
  for (const kind of Object.keys(KINDS).filter((kind) => kinds.has(kind))) {
    const files = kinds.get(kind);
    summary.push(`${files.length} ${KINDS[kind]}`);
    drawn.push([heading, summary.at(-1)]);
    if (kind !== "refused") drawn.push([names, files.map((file) => file.name)]);
    else drawn.push(...files.map(({ entry, name, error }, at) => [unopened, entry ?? { name, error, status: kind }, at]));
  }
  $("#uploaded").hidden = false;
  $("#uploaded").textContent = summary.join(" · ");
  $("#uploaded").classList.toggle("bad", kinds.has("refused"));
  $("#uploads-title").textContent = `What became of ${count(sent.length, "file")}`;
  rows.draw(drawn);
}

const heading = (words) => element("h3", {}, words);
const names = (all) => element("p", {}, all.join(", "));

function filesOf(item) {
  const entry = item.webkitGetAsEntry();
  return entry?.isDirectory ? walk(entry) : [item.getAsFile()];
}

async function walk(folder) {
  const [reader, files] = [folder.createReader(), []];
  for (let entries; (entries = await new Promise(reader.readEntries.bind(reader))).length; ) {
    for (const entry of entries) {
      if (entry.isDirectory && !isLitter(entry.name)) files.push(...(await walk(entry)));
      else if (entry.isFile && !isLitter(entry.name)) files.push(await new Promise(entry.file.bind(entry)));
    }
  }
  return files;
}
