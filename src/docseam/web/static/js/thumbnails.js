// Loads thumbnails a few at a time, so that saving never waits behind pages that were scrolled past.

const AT_ONCE = 3;
const waiting = new Map();
let loading = 0;
let planned = false;

export function loadThumbnail(image, address) {
  waiting.set(image, address);
  if (!planned) queueMicrotask(next);
  planned = true;
}

function isInView(image) {
  const { top, bottom } = image.parentElement.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

function next() {
  planned = false;
  for (const image of waiting.keys()) if (!image.isConnected) waiting.delete(image);
  while (loading < AT_ONCE && waiting.size) {
    const images = [...waiting.keys()];
    const image = images.find(isInView) ?? images[0];
    loading++;
    image.onload = image.onerror = (event) => {
      image.className = event.type === "load" ? "loaded" : "failed";
      loading--;
      next();
    };
    image.src = waiting.get(image);
    waiting.delete(image);
  }
}
