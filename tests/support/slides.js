// Walks every part and step of the open slides by their keys, and lists what cannot be read.

async (dialog) => {
  const SMALLEST_PIXELS = 18;
  const faults = new Set();
  const titles = [];
  const frame = dialog.querySelector(".slide-frame");
  const place = () => dialog.querySelector(".slide-foot [role=status]").textContent;
  const step = () => [...dialog.querySelectorAll(".position")].find((each) => each.checkVisibility())?.textContent;
  const press = (key) => dialog.dispatchEvent(new KeyboardEvent("keydown", { key }));
  const isInside = (box, outer) =>
    box.left > outer.left - 2 && box.right < outer.right + 2 && box.top > outer.top - 4 && box.bottom < outer.bottom + 4;
  const screen = new DOMRect(0, 0, innerWidth, innerHeight);
  const report = (fault, text) => faults.add(`${titles.at(-1)} (${place()}): ${fault}: ${text.slice(0, 30)}`);

  /** Checks the part on the screen. Returns the boxes of the slide's texts, and if each is in it. */
  function check() {
    const outer = frame.getBoundingClientRect();
    const texts = document.createTreeWalker(dialog, NodeFilter.SHOW_TEXT);
    const range = new Range();
    const lines = [];
    while (texts.nextNode()) {
      const { data, parentElement: parent } = texts.currentNode;
      if (!data.trim() || !parent.checkVisibility()) continue;
      const scale = parent.getScreenCTM?.().a ?? parent.currentCSSZoom;
      if (parseFloat(getComputedStyle(parent).fontSize) * scale < SMALLEST_PIXELS) report("small type", data);
      range.selectNode(texts.currentNode);
      for (const box of range.getClientRects()) {
        if (frame.contains(parent)) lines.push([data, isInside(box, outer) && isInside(box, screen)]);
        else if (!isInside(box, screen)) report("cut off", data);
      }
    }
    for (const element of frame.querySelectorAll("*")) {
      const box = element.matches(".token, .item .box") && element.getBoundingClientRect();
      const crosses = (y) => box.top < y - 3 && y + 3 < box.bottom;
      if (box && (crosses(outer.top) || crosses(outer.bottom))) report("sliced", element.textContent);
      const scrolls = element.scrollWidth > element.clientWidth + 1 || element.scrollHeight > element.clientHeight + 1;
      if (scrolls && getComputedStyle(element).overflow !== "visible") report("scrolls", element.textContent);
    }
    return lines;
  }

  /** Every line of text has to be whole on one of the parts. Ends on the last part. */
  function checkParts() {
    const [, part = 1, parts = 1] = place().match(/part (\d+) of (\d+)/) ?? [];
    for (let at = part; at > 1; at--) press("ArrowLeft");
    const seen = Array.from({ length: parts }, (_, at) => (at && press("ArrowRight"), check()));
    seen[0].forEach(([text], line) => seen.some((lines) => lines[line][1]) || report("cut off", text));
    if (seen.some((lines) => !lines.some(([, isSeen]) => isSeen))) report("empty", "");
  }

  await document.fonts.ready;
  press("Home");
  for (let before; before !== place(); before = place(), press("ArrowRight")) {
    titles.push(dialog.querySelector("h2").textContent);
    checkParts();
    for (let last = step(); last && (press("ArrowDown"), step() !== last); last = step()) checkParts();
  }
  return { titles, faults: [...faults] };
}
