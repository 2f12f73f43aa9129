// Draws a pipeline row (see render/pipeline/rows.py) and the token table.
import "./model_work.js";

const TABLE_HEADINGS = [
  ["#", "Position in the encoding"],
  ["Token", ""],
  ["ID", ""],
  ["Offsets", "What the library reports, and the true span where that differs"],
  ["Source text", "The input at the true span"],
  ["Word", "word_ids: the pre-token's number"],
  ["Seq.", "sequence_ids: 0 for the first text, 1 for the second"],
  ["Type", "type_ids"],
  ["Attention", "attention_mask"],
  ["Special", "special_tokens_mask"],
];

function rowTitle(row, rows) {
  const isAmbiguous = rows.some((other) => other.name === row.name && other.kind !== row.kind);
  return row.name && isAmbiguous ? `${row.title}: ${row.name}` : row.name || row.title;
}

function rowKey(row) {
  return `${row.kind} ${row.pointer ?? ""} ${row.name}`;
}

/** Draws a row. `state` holds what is expanded; `brief` draws only the lanes. With `folds`,
 * a row that changes nothing is one line until it is opened. */
function drawRow(row, state, { heading, brief = false, folds = false }) {
  const key = rowKey(row);
  const config = row.config && h("pre.config", { hidden: !state.openConfigs[key] }, row.config);
  const toggle = config && button(`config-${key.replace(/\W/g, "-")}`, h(".path-in-file", row.pointer), () => {
    config.hidden = !config.hidden;
    state.openConfigs[key] = !config.hidden;
    toggle.setAttribute("aria-expanded", !config.hidden);
  }, { className: "pointer", title: `Show ${row.pointer} in the file`, "aria-expanded": !config.hidden });

  const outcome = h("div.outcome-line", h("div.lanes", row.lanes.map(drawLane)), !brief && drawEffect(row));
  const details = !brief && h("div.details", drawDetails(row, state));
  const classes = [row.changed ? "" : "unchanged", heading ? "opens-stage" : "", brief ? "brief" : ""];
  const canFold = folds && isIdle(row);
  const fold = canFold && button(`fold-${key.replace(/\W/g, "-")}`, "No change", () => {
    state.openRows[key] = !element.classList.toggle("folded");
    fold.setAttribute("aria-expanded", state.openRows[key]);
  }, { className: "fold", "aria-expanded": Boolean(state.openRows[key]) });
  if (canFold && !state.openRows[key]) classes.push("folded");
  const element = h(
    `section.row.${classes.join(".")}`,
    { "data-kind": row.kind, "data-stage": row.title, "data-pointer": row.pointer ?? "" },
    h("h3.stage", heading),
    h("div.body",
      h("div.about", row.name && h("strong", row.name), fold, !brief && [h(".summary", row.summary), toggle]),
      !brief && config, outcome, details),
  );
  return Object.assign(element, { row, frame: frameOf(row, heading, brief) });
}

function frameOf(row, heading, brief) {
  return JSON.stringify([heading, brief, rowKey(row), row.summary, row.config, row.changed, isIdle(row)]);
}

function isIdle(row) {
  return !row.changed && !row.findings && !row.error;
}

/** Updates a drawn row in place. */
function updateRow(element, row, state, { heading, brief = false, folds = false }) {
  if (element.frame !== frameOf(row, heading, brief)) {
    return keepingFocus(element.parentNode, () => element.replaceWith(drawRow(row, state, { heading, brief, folds })));
  }
  reconcile(element.querySelector(".lanes"), row.lanes, () => false,
    (old, lane) => (old ? updateLane(old, lane) : drawLane(lane)));
  const details = (each) => JSON.stringify([each.error, each.findings, each.work, each.table]);
  if (!brief) element.querySelector(".effect").replaceWith(drawEffect(row));
  if (!brief && details(element.row) !== details(row)) {
    const scrolled = element.querySelector(".table")?.scrollTop;
    redraw(element.querySelector(".details"), drawDetails(row, state));
    if (scrolled) element.querySelector(".table")?.scrollTo(0, scrolled);
  }
  element.row = row;
}

function drawEffect(row) {
  const examples = (row.examples ?? []).map(([before, after]) =>
    h(".example", before ? h("bdi", labelNodes(before)) : h(".aside", "add"),
      before && after ? h(".aside", "→") : "",
      after ? h("bdi", labelNodes(after)) : h(".aside", "removed")));
  return h("div.effect", examples, h(".aside", row.effect));
}

function drawDetails(row, state) {
  return [
    row.error && h("p.notice.error", { role: "alert" }, row.error),
    (row.findings ?? []).map(([severity, message]) =>
      h(`p.remark.${severity}`, h("strong", severity), h(".words", message))),
    row.work && drawWork(row.work, state.work),
    row.table && drawTable(row.table),
  ];
}

function drawTable(table) {
  if (!table.rows.length) return null;
  const rows = table.rows.map((row) => {
    const element = h(
      "tr",
      h("td.aside", `${row.position}`),
      h("td.left", inlineToken(row.token)),
      h("td", `${row.id}`),
      h("td.left", `(${row.offsets})`, row.span && h(".differs", `true span (${row.span})`)),
      h("td.left", h("bdi", labelNodes(row.source))),
      row.numbers.map((value) => h("td", value === null ? h(".aside", "–") : `${value}`)),
    );
    return linked(element, row.token);
  });
  const headings = TABLE_HEADINGS.map(([text, title], at) =>
    h(`th.${[1, 3, 4].includes(at) ? "left" : ""}`, { title, scope: "col" }, text));
  return [
    h("div.table", { tabIndex: 0 }, h("table", h("thead", h("tr", headings)), h("tbody", rows))),
    table.left_out > 0 && h("p.aside", `${number(table.left_out)} more rows are in the download.`),
  ];
}
