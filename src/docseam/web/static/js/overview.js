// A strip of the whole bundle: its documents, its doubts, and the stretch in view.

import { $ } from "./dom.js";

const [canvas, marker] = [$("#overview canvas"), $("#overview div")];
const REACH = 16; // pixels from a doubt's mark within which a click means that doubt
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
      pen.fillRect((first - 1) * step, 13, length - Math.min(3, length / 4), 8);
    }
  }
  pen.fillStyle = "#f0a11a";
  pen.fill(new Path2D(doubts.map((page) => `M${Math.max(0, (page - 1) * step - 7.5)} 2h12l-6 10z`).join("")));
}

/** In a long bundle a pixel is several pages, so a click near a mark goes to its very page. */
export function pageAt({ offsetX }) {
  const step = width / painted.pages;
  const distance = (page) => Math.abs((page - 1) * step - offsetX);
  const [nearest] = painted.doubts.filter((page) => distance(page) <= REACH).sort((a, b) => distance(a) - distance(b));
  return nearest ?? Math.floor(offsetX / step) + 1;
}
