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

  /** Checks the size of all type, and returns each line of the slide's text with its box. */
  function readLines() {
    const texts = document.createTreeWalker(dialog, NodeFilter.SHOW_TEXT);
    const [range, lines] = [new Range(), []];
    while (texts.nextNode()) {
      const { data, parentElement: parent } = texts.currentNode;
      range.selectNode(texts.currentNode);
      const boxes = data.trim() ? [...range.getClientRects()] : [];
      if (!boxes.length || !parent.checkVisibility()) continue;
      const scale = parent.getScreenCTM?.().a ?? parent.currentCSSZoom;
      if (parseFloat(getComputedStyle(parent).fontSize) * scale < SMALLEST_PIXELS) report("small type", data);
      if (frame.contains(parent)) lines.push(...boxes.map((box) => [data, box]));
      else if (!boxes.every((box) => isInside(box, screen))) report("cut off", data);
    }
    return lines;
  }

  /** Returns the area of the slide that each part shows, measured as on the last part. */
  function visitParts() {
    const [, part = 1, parts = 1] = place().match(/part (\d+) of (\d+)/) ?? [];
    for (let at = part; at > 1; at--) press("ArrowLeft");
    const shown = Array.from({ length: parts }, (_, at) => (at && press("ArrowRight"), [frame.getBoundingClientRect(), frame.scrollTop]));
    if (!shown.every(([box]) => isInside(box, screen))) report("cut off", "the frame");
    return shown.map(([{ x, y, width, height }, top]) => new DOMRect(x, y + top - frame.scrollTop, width, height));
  }

  function check() {
    const areas = visitParts();
    const lines = readLines();
    for (const [text, box] of lines) if (!areas.some((area) => isInside(box, area))) report("cut off", text);
    if (areas.some((area) => !lines.some(([, box]) => isInside(box, area)))) report("empty", "");
    for (const token of frame.querySelectorAll(".token, .item .box")) {
      if ([...token.getClientRects()].some((box) => !areas.some((area) => isInside(box, area)))) report("sliced", token.textContent);
    }
    for (const element of frame.querySelectorAll("div, pre, td, button, code")) {
      const overflows = element.scrollWidth > element.clientWidth + 1 || element.scrollHeight > element.clientHeight + 1;
      if (overflows && getComputedStyle(element).overflow !== "visible") report("scrolls", element.textContent);
    }
  }

  await document.fonts.ready;
  press("Home");
  for (let before; before !== place(); before = place(), press("ArrowRight")) {
    titles.push(dialog.querySelector("h2").textContent);
    check();
    for (let last = step(); last && (press("ArrowDown"), step() !== last); last = step()) check();
  }
  return { titles, faults: [...faults] };
}
