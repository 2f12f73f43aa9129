// Draws a table of tokenizer by group, shaded by cost (see render/corpus/view.py).
import "./dom.js";

function drawHeatCell(cell, ask) {
  const content = [
    cell.is_best && h(".best-mark", { role: "img", "aria-label": "Fewest tokens" }, "★"),
    h("strong", cell.figures[0]), h("small", cell.loss || cell.figures[1]),
  ];
  const inner = cell.opens === null ? h("div.value", content)
    : button(`open-${cell.opens}`, content, () => ask({ open: cell.opens }), { className: "value" });
  const element = h(`td.heat.${cell.loss ? "lossy" : ""}.${cell.is_best ? "best" : ""}`, { title: cell.note }, inner);
  element.style.setProperty("--heat", cell.heat);
  return element;
}

function drawHeatMap(map, ask) {
  const isMany = map.names.length > 1;
  const showDetails = (at) => (event) => {
    ask({ show: at });
    event.target.getRootNode().querySelector(".tabs").scrollIntoView({ behavior: "smooth" });
  };
  const heads = map.names.map((name, at) => h("th.name", { scope: "col" },
    isMany ? button(`name-${at}`, name, showDetails(at), { title: `Details of ${name}` }) : map.measures[map.measure]));
  const rows = map.rows.map((row, at) => h(`tr.${row.group === null ? "all" : ""}`,
    h("th.left", { scope: "row" }, row.group === null ? row.name : button(`group-${at}`, h("bdi", row.name),
      () => ask({ baseline: row.group }), { "aria-pressed": row.is_baseline, title: `Make costs relative to ${row.name}` })),
    h("td.count", number(row.rows)),
    row.cells.map((cell) => drawHeatCell(cell, ask))));
  const measures = Object.entries(map.measures).map(([key, name]) =>
    button(`measure-${key}`, name, () => ask({ measure: key }), { "aria-pressed": key === map.measure }));
  return h(`section.heat-map.${isMany ? "" : "alone"}`,
    h("div.toolbar", h("h3", map.title), measures),
    h("div.table", withArrowKeys(h("table",
      h("thead", h("tr", h("th.left.group", { scope: "col" }, "Group"), h("th.count", { scope: "col" }, "Rows"), heads)),
      h("tbody", rows)))),
    h("p.aside.legend",
      h("span", h(".swatch.scale"), "fewer to more tokens"),
      h("span", h(".swatch.lossy"), "loses text"),
      isMany && h("span", h(".best-mark", "★"), "fewest tokens without loss"),
      h("span", "× is relative to ", h("bdi", map.baseline), ". Click a group to change that, or a cell to open a row.")));
}
