// One step of the pipeline (see ui/view/rows.py), and the token table.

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
  const isAmbiguous = rows.some((other) => other.name === row.name && other.stage !== row.stage);
  return row.name && isAmbiguous ? `${row.stage}: ${row.name}` : row.name || row.stage;
}

function rowKey(row) {
  return `${row.stage} ${row.pointer ?? ""} ${row.name}`;
}

/** `state` holds what is open. With `brief`, only the lanes are drawn, as the next step's input. */
function drawRow(row, state, { heading, brief = false }) {
  const key = rowKey(row);
  const config = row.config && h("pre.config", { hidden: !state.openConfigs.has(key) }, row.config);
  const toggle = config && button(`config-${key.replace(/\W/g, "-")}`, h(".path-in-file", row.pointer), () => {
    config.hidden = !config.hidden;
    state.openConfigs[config.hidden ? "delete" : "add"](key);
    toggle.setAttribute("aria-expanded", !config.hidden);
  }, { className: "pointer", title: `Show ${row.pointer} in the file`, "aria-expanded": !config.hidden });

  const examples = (row.examples ?? []).map(([before, after]) =>
    h(".example", before ? h("bdi", labelNodes(before)) : h(".aside", "add"),
      before && after ? h(".aside", "→") : "",
      after ? h("bdi", labelNodes(after)) : h(".aside", "removed")));
  const effect = !brief && h("div.effect", examples, h(".aside", row.effect));
  const outcome = h("div.outcome-line", h("div.lanes", row.lanes.map(drawLane)), effect);
  const details = !brief && [
    row.error && h("p.notice.error", { role: "alert" }, row.error),
    (row.findings ?? []).map(([severity, message]) =>
      h(`p.remark.${severity}`, h("strong", severity), h(".words", message))),
    row.work && drawWork(row.work, state.work),
    row.table && drawTable(row.table),
  ];
  const classes = [row.changed ? "" : "unchanged", heading ? "opens-stage" : "", brief ? "brief" : ""];
  return h(
    `section.row.${classes.join(".")}`,
    { "data-stage": row.stage, "data-pointer": row.pointer ?? "" },
    h("h3.stage", heading),
    h("div.body",
      h("div.about", row.name && h("strong", row.name), !brief && [h(".summary", row.summary), toggle]),
      !brief && config, outcome, details),
  );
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
