// A strip of the whole bundle: its documents, its doubts, and the stretch in view.

import { $ } from "./dom.js";

const [canvas, marker] = [$("#overview canvas"), $("#overview div")];
let painted; // what the canvas shows
let width = 0;

new ResizeObserver(([{ contentRect }]) => {
  width = contentRect.width;
  Object.assign(canvas, { width: width * devicePixelRatio, height: contentRect.height * devicePixelRatio });
  if (painted) paint(painted);
}).observe(canvas);

export function drawOverview({ pages, documents, doubts }, [firstSeen, lastSeen]) {
  if (documents !== painted?.documents) paint((painted = { pages, documents, doubts }));
  const seen = lastSeen - firstSeen + 1;
  marker.hidden = seen >= pages;
  Object.assign(marker.style, { left: `${(100 * (firstSeen - 1)) / pages}%`, width: `${(100 * seen) / pages}%` });
}

function paint({ pages, documents, doubts }) {
  const [pen, step] = [canvas.getContext("2d"), width / pages];
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  for (const [hue, alike] of Map.groupBy(documents, (document) => document.hue)) {
    pen.fillStyle = hue === null ? "#a4aab8" : `hsl(${hue} 52% 64%)`;
    for (const { first, last } of alike) {
      const length = (last - first + 1) * step;
      pen.fillRect((first - 1) * step, 8, length - Math.min(3, length / 4), 7);
    }
  }
  pen.fillStyle = "#f0a11a";
  pen.fill(new Path2D(doubts.map((page) => `M${Math.max(0, (page - 1) * step - 5.5)} 0h8l-4 7z`).join("")));
}

export const pageAt = (event) => Math.floor((event.offsetX / width) * painted.pages) + 1;
