// Splits a slide that is too tall into parts, between its lines.

const KEPT_WHOLE = ".row, .lane, .grid, .halves, .bars, .sentence, .symbols, .prose p, .lines > *, .search, .difference, .turn, .line, .code-line";
const NEVER_SPLIT = ".token, .group.whole, .item .box, tr, button, input, svg, .candidate";
const HEADINGS = "h3, h4, thead, .about, .work-title, .turn-label";
const SLACK_PIXELS = 2; // the boxes of two lines can overlap by this much

/** Returns the top of each part, and then the bottom of the last, in pixels from the body's top. */
function splitIntoParts(body, room) {
  for (const halves of body.querySelectorAll(".halves")) {
    if (halves.getBoundingClientRect().height > room) halves.classList.add("stacked");
  }
  const cuts = [0];
  let { levels, height } = measureLines(body, room);
  while (height - cuts.at(-1) > room + SLACK_PIXELS) {
    const limit = cuts.at(-1) + room;
    const cut = levels.map((spans) => lowestCut(spans, limit)).find((each) => each > cuts.at(-1) + room / 4) ?? limit;
    cuts.push(cut);
    if (repeatTableHead(body, cut)) ({ levels, height } = measureLines(body, room));
  }
  return [...cuts, height];
}

/** Returns the height, and the spans that a cut should miss, from the strictest list to the loosest. */
function measureLines(body, room) {
  const { top: origin, height } = body.getBoundingClientRect();
  const spansOf = (each) => [...each.getClientRects()].map(({ top, bottom }) => [top - origin, bottom - origin]);
  const spans = (selector) => [...body.querySelectorAll(selector)].flatMap(spansOf).filter(([top, bottom]) => bottom - top <= room);
  const [walker, range, texts] = [document.createTreeWalker(body, NodeFilter.SHOW_TEXT), new Range(), []];
  while (walker.nextNode()) {
    range.selectNode(walker.currentNode);
    texts.push(...spansOf(range));
  }
  const withNextLine = ([top, bottom]) => [top, bottom + room / 16];
  const lines = [...texts, ...spans(NEVER_SPLIT), ...spans(HEADINGS).map(withNextLine)];
  // Blank space at the end makes no part.
  const end = lines.reduce((lowest, [, bottom]) => Math.max(lowest, bottom), 0);
  return { levels: [[...lines, ...spans(KEPT_WHOLE)], lines, texts], height: height > room ? Math.min(height, end + 2 * SLACK_PIXELS) : height };
}

/** Finds the lowest line at or above `limit` that crosses no span. */
function lowestCut(spans, limit) {
  const crossed = spans.filter(([top, bottom]) => top < limit - SLACK_PIXELS && limit + SLACK_PIXELS < bottom);
  if (crossed.length) return lowestCut(spans, Math.min(...crossed.map(([top]) => top)));
  return Math.min(limit, ...spans.map(([top]) => top).filter((top) => Math.abs(top - limit) <= SLACK_PIXELS));
}

/** If the cut is inside a table, copies the table's head to below it. Returns whether it did. */
function repeatTableHead(body, cut) {
  const y = body.getBoundingClientRect().top + cut;
  const row = [...body.querySelectorAll("tbody tr")].find((each) => Math.abs(each.getBoundingClientRect().top - y) <= SLACK_PIXELS);
  row?.before(Object.assign(row.closest("table").rows[0].cloneNode(true), { className: "repeated" }));
  return Boolean(row);
}
