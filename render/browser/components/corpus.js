// Draws an audit of a corpus (see render/corpus/view.py).
import "../lanes.js";
import "../unpack.js";
import "../heat_map.js";
import "../histogram.js";
import "../styles/headline.css";
import "../styles/corpus.css";

const LEVELS = { fine: ["same", "✓"], cut: ["slight", "!"], lost: ["fails", "!"] };

function drawSummary({ level, sentence, aside }) {
  const [tone, sign] = LEVELS[level];
  return h(`div.headline.${tone}`, { role: "status" },
    h(".sign", { "aria-hidden": true }, sign), h("div", h("strong", sentence), " ", h(".aside", aside)));
}

function drawSection(name, title, aside, ...content) {
  return h(`section.${name}`, h("h3", title, " ", h(".aside", aside)), content);
}

/** Draws examples, each of which opens its row. `<` starts a left-aligned heading, and `*` the wide one. */
function drawExamples(headings, items, cellsOf, ask) {
  const style = (at) => ({ "<": "left", "*": "left.wide" })[headings[at][0]] ?? "";
  const rows = items.map((item) => h("tr.opens", { onclick: () => ask({ open: item.opens }) },
    cellsOf(item).map((value, at) => h(`td.${style(at)}`, value)),
    h("td", button(`open-${item.opens}`, `${number(item.row)} ›`, null,
      { "aria-label": `Open row ${item.row} on Pipeline`, title: "Open on Pipeline" }))));
  const head = headings.map((text, at) => h(`th.${style(at)}`, { scope: "col" }, text.replace(/^[<*]/, "")));
  return h("div.table", h("table", h("thead", h("tr", head, h("th", { scope: "col" }, "Row"))), withArrowKeys(h("tbody", rows))));
}

const userText = (...labels) => h("bdi.text", labels.map(labelNodes));

function drawLengths({ lengths }, ask) {
  const tokens = (row) => h(`.${row.is_over ? "is-over" : ""}`, number(row.tokens));
  return drawSection("lengths", "Row lengths", lengths.note,
    drawHistogram(lengths), h("div.figures", drawFigures(lengths.percentiles)),
    drawExamples(["*Longest rows", "Tokens"], lengths.longest, (row) => [userText(row.text), tokens(row)], ask));
}

function drawLosses({ losses, distinct_losses: distinct }, ask) {
  const cellsOf = (loss) => [inlineToken(loss.character), h(".aside", { title: loss.name }, loss.name), loss.fate, number(loss.count)];
  return drawSection("losses", "Lost characters", `${number(distinct)} distinct`,
    drawExamples(["<", "*Character", "<Fate", "Count"], losses, cellsOf, ask),
    losses.some((loss) => loss.fate.includes(" ")) &&
      h("p.aside", "In context: it is kept on its own, but lost here, as in a word with an unknown character."),
    distinct > losses.length && h("p.aside", `The JSON report lists the other ${number(distinct - losses.length)}.`));
}

function drawChanged({ changed, changed_rows: rows }, ask) {
  const line = (row, name, rest) => h("div", h(".aside.side", name), h("bdi.text", h(".shared", labelNodes(row.before)), labelNodes(rest)));
  return drawSection("changed", "Rows that do not round-trip", firstOf(changed, rows),
    drawExamples(["*At the first difference"], changed, (row) => [[line(row, "Text", row.text), line(row, "Decoded", row.decoded)]], ask));
}

const firstOf = (items, total) => (total > items.length ? `the first ${items.length} of ${number(total)}` : number(total));

function drawTokens(tokens, below, ask) {
  return withArrowKeys(h("div.chips", tokens.map((each) => button(`open-${each.opens}`, drawToken(each.token, below(each)),
    () => ask({ open: each.opens }), { className: "chip", title: `Open ID ${each.id} on Pipeline` }))));
}

function drawDetails(details, heatMap, ask) {
  const { failures, cut_off: cutOff, words, commonest, unused } = details;
  const wordCells = (word) => [userText(word.text), number(word.tokens), number(word.count)];
  const unusedCount = `${number(details.unused_entries)} of ${number(details.entries)}`;
  return [
    h("div.figures.totals", drawFigures(details.figures)),
    details.answers && h("p.answers", details.answers),
    cutOff.length > 0 && h("p.toolbar.cut-off", h(".aside", "Answer cut off"), cutOff.map(({ row, opens }) =>
      button(`open-${opens}`, `Row ${number(row)} ›`, () => ask({ open: opens }), { title: "Open on Pipeline" }))),
    failures.length > 0 && drawSection("failures", "Rows that fail", firstOf(failures, details.failed_rows),
      drawExamples(["*Error"], failures, (row) => [row.error], ask)),
    h("div.sections",
      drawLengths(details, ask),
      details.losses.length > 0 && drawLosses(details, ask),
      heatMap,
      drawSection("words", "Costliest words", "after normalization", drawExamples(["*Word", "Tokens", "Count"], words, wordCells, ask)),
      details.changed.length > 0 && drawChanged(details, ask),
      drawSection("commonest", "Commonest tokens", "with their counts", drawTokens(commonest, (each) => number(each.count), ask)),
      drawSection("unused", "Unused entries", unusedCount + (unused.length ? "; the first, with their IDs" : ""),
        drawTokens(unused, (each) => String(each.id), ask))),
  ];
}

function drawAudit({ summary, heat_map: map, details }, ask) {
  if (map.names.length === 1) return [drawSummary(summary), drawDetails(details, drawHeatMap(map, ask), ask)];
  const tabs = map.names.map((name, at) => button(`tab-${at}`, name, () => ask({ show: at }), { "aria-pressed": at === map.shown }));
  return [
    drawSummary(summary), drawHeatMap(map, ask),
    h("div.toolbar.tabs", h("h3", "Details"), tabs),
    drawSummary(details.summary), drawDetails(details, null, ask),
  ];
}

function mount({ parentElement, data, setTriggerValue }) {
  const root = (parentElement.audit ??= parentElement.appendChild(h("div.trace.blocks.audit")));
  root.ask = (request) => setTriggerValue("request", request);
  redraw(root, drawAudit(data, (request) => root.ask(request)));
}
