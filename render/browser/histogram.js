// Draws the histogram of row lengths, with the limit as a line.
import "./dom.js";

function drawHistogram({ bins, limit }) {
  const tallest = Math.max(1, ...bins.map(([, , rows]) => rows));
  const width = bins[0][1];
  const bars = bins.map(([shortest, longest, rows], at) => {
    const range = shortest === longest ? number(longest) : `${number(shortest)} to ${number(longest)}`;
    const bar = h(`.${limit !== null && shortest > limit ? "is-over" : ""}`,
      { style: { height: rows ? `max(2px, ${(100 * rows) / tallest}%)` : 0 } });
    const isTail = longest > (at + 1) * width;
    const hasTick = (at + 1) % Math.ceil(bins.length / 8) === 0 && at < bins.length - 2;
    const tick = at === bins.length - 1 ? `${isTail ? "… " : ""}${number(longest)}` : hasTick && number(longest);
    return h("div.bin", { title: `${range} tokens: ${number(rows)} ${rows === 1 ? "row" : "rows"}` }, bar, tick && h("small", tick));
  });
  const [lastShortest, longest] = bins.at(-1);
  // The last bin may be wider than the others.
  const place = limit < lastShortest ? limit / width : bins.length - (longest - limit) / (longest - lastShortest + 1);
  const line = limit !== null && limit <= longest &&
    h(`div.limit.${place > bins.length / 2 ? "late" : ""}`, { style: { left: `${(100 * place) / bins.length}%` } }, h("small", `limit ${number(limit)}`));
  return h("div.histogram", { role: "img", "aria-label": "Histogram of row lengths" },
    h("small.peak", `${number(tallest)} ${tallest === 1 ? "row" : "rows"}`), bars, line);
}
