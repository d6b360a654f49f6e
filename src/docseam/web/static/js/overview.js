// A strip of the whole bundle: its documents, its doubts, and the stretch in view.

export function drawOverview(canvas, bundle, [firstSeen, lastSeen]) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const step = width / bundle.pages;
  for (const { first, last, hue } of bundle.documents) {
    const length = (last - first + 1) * step;
    pen.fillStyle = hue === null ? "#a4aab8" : `hsl(${hue} 52% 64%)`;
    pen.fillRect((first - 1) * step, 8, length - Math.min(3, length / 4), 7);
  }
  pen.fillStyle = "#f0a11a";
  for (const page of bundle.doubts) {
    pen.fill(new Path2D(`M${Math.max(0, (page - 1) * step - 5.5)} 0h8l-4 7z`));
  }
  if (lastSeen - firstSeen + 1 < bundle.pages) {
    pen.fillStyle = getComputedStyle(canvas).color;
    pen.fillRect((firstSeen - 1) * step, 18, Math.max(6, (lastSeen - firstSeen + 1) * step - 3), 2);
  }
}

export function pageAt(canvas, bundle, event) {
  return Math.floor((event.offsetX / canvas.clientWidth) * bundle.pages) + 1;
}
