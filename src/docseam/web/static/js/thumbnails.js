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

function next() {
  planned = false;
  for (const image of waiting.keys()) if (!image.isConnected) waiting.delete(image);
  if (loading >= AT_ONCE) return;
  const hidden = (image) => {
    const { top, bottom } = image.parentElement.getBoundingClientRect();
    return bottom < 0 || top > innerHeight;
  };
  for (const image of [...waiting.keys()].sort((a, b) => hidden(a) - hidden(b)).slice(0, AT_ONCE - loading)) {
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
