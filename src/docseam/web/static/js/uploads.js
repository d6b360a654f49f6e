// Takes files and folders, dropped or picked, and sends them one at a time.

import * as api from "./api.js";
import { $, count, notify, sleep } from "./dom.js";

const isDocument = (name) => /^[^.].*\.(pdf|tiff?|jpe?g|png)$/is.test(name);
const waiting = [];

export function acceptUploads(onAdded) {
  async function send(files) {
    if (!files.length) return notify("There is no PDF, TIFF, JPEG or PNG file in there.");
    const running = waiting.length > 0;
    for (const file of files) waiting.push(file);
    while (!running && waiting.length) {
      $("#uploading").hidden = false;
      $("#uploading").textContent = `Adding ${count(waiting.length, "file")}…`;
      await sendOne(waiting[0]);
      waiting.shift();
      $("#uploading").hidden = !waiting.length;
      onAdded();
    }
  }

  for (const input of [$("#files"), $("#folder")]) {
    input.addEventListener("change", () => {
      send([...input.files].filter((file) => !input.webkitdirectory || isDocument(file.name)));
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

async function sendOne(file) {
  for (;;) {
    try {
      if (!(await api.add(file)).new) notify(`${file.name} is here already.`);
      return;
    } catch (error) {
      if (error.status !== 429) return notify(`${file.name} was not added: ${error.message}`, true);
      await sleep(2);
    }
  }
}

function filesOf(item) {
  const entry = item.webkitGetAsEntry();
  return entry?.isDirectory ? walk(entry) : [item.getAsFile()];
}

async function walk(folder) {
  const [reader, files] = [folder.createReader(), []];
  for (let entries; (entries = await new Promise(reader.readEntries.bind(reader))).length; ) {
    for (const entry of entries) {
      if (entry.isDirectory && !entry.name.startsWith(".")) files.push(...(await walk(entry)));
      else if (entry.isFile && isDocument(entry.name)) files.push(await new Promise(entry.file.bind(entry)));
    }
  }
  return files;
}
