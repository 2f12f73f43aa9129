// Draws blocks: headlines, tables and lists of differences (see render/blocks.py).
import "./lanes.js";
import "./headline.js";
import "./styles/model_work.css";
import "./styles/side_letters.css";
import "./styles/compare.css";

const drawBlocks = ({ blocks }, ask, memory) => blocks.map((each) => BLOCKS[each.kind](each, ask, memory));

const BLOCKS = {
  headline: drawHeadline,

  remark: (block) => h("p.aside", block.text),

  columns: (block, ask, memory) => h("div.halves", drawBlocks(block, ask, memory)),

  differences(block) {
    const items = block.items.map(drawDifference);
    const shown = items.length > block.shown + 1 ? block.shown : items.length;
    const missing = block.total - items.length;
    return h(`section.differences.${block.style}`, h("h3.stage", block.title),
      h("div", items.slice(0, shown), shown < items.length && h("details.more",
        h("summary.aside", `${number(block.total - shown)} more`), items.slice(shown),
        missing > 0 && h("p.aside", `${number(missing)} more are not listed.`))));
  },

  tabs: (block, ask) => h("div.tabs", block.groups.map(([title, tabs]) =>
    h("section.differences", h("h3.stage", title), h("div.toolbar", tabs.map(([key, rows, name]) =>
      button(key, [h("strong", number(rows)), ` ${name}`], () => rows && ask({ tab: key }), {
        "aria-pressed": key === block.chosen, "aria-disabled": !rows,
      })))))),

  table(block, ask) {
    const style = (at) => `${block.headings[at][0] === ">" ? "" : "left"}.${at === block.wide ? "wide" : ""}`;
    const headings = block.headings.map((text, at) => h(`th.${style(at)}`, { scope: "col" }, text.replace(">", "")));
    const rows = block.rows.map((values, index) => {
      const open = block.opens && (() => {
        ask({ open: block.opens[index] });
        document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0); // to the verdict
      });
      return h(`tr.${block.equal?.includes(index) ? "equal" : ""}.${open ? "opens" : ""}`,
        open && { onclick: open },
        values.map((value, at) => h(`td.${style(at)}`, drawValue(value, ask))),
        open && h("td", button(`open-${index}`, "Side by side ›", null)));
    });
    return h("div.listing", block.title && h("h3.title", block.title),
      rows.length
        ? h("div.table", { tabIndex: 0 }, h("table", h("thead", h("tr", headings, block.opens && h("th"))), h("tbody", rows)))
        : h("p.aside", "No matches."),
      block.page?.total > 0 && drawPages(block.page, ask));
  },
};

/** Marks the part of a value between the prefix and suffix that it shares with the other. */
function withDifferenceMarked(value, otherValue) {
  if (otherValue === undefined) return value;
  const [ours, theirs] = [[...value], [...otherValue]];
  const most = Math.min(ours.length, theirs.length);
  let [start, tail] = [0, 0];
  while (start < most && ours[start] === theirs[start]) start++;
  while (start + tail < most && ours.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const end = ours.length - tail;
  if (end - start > ours.length * 0.7) return value;
  return [ours.slice(0, start).join(""), h("mark", ours.slice(start, end).join("")), ours.slice(end).join("")];
}

function drawDifference(item) {
  const sides = item.sides.map((side, at) => h("div",
    h("div.place", sideLetter(at), side ? h("code", side[0]) : h(".aside", "not in the file")),
    side && h("pre.config", withDifferenceMarked(side[1], item.sides[1 - at]?.[1]))));
  return h("details.difference", { open: item.is_open },
    h("summary", h(".words", item.summary), h("code.where", item.pointer)),
    h("div.halves", sides));
}

function drawValue(value, ask) {
  if (value === null) return h(".aside", "–");
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return h(".parts", value.map(inlineToken));
  if (value.pick !== undefined) return drawPick(value, ask, "");
  return value.mark === "bare" ? h("bdi.text", labelNodes(value.text)) : inlineToken(value);
}

/** Draws a selectable token. */
function drawPick(cell, ask, below = cell.below) {
  return button(`pick-${cell.pick}`, drawToken(cell, below), () => ask({ pick: cell.pick }), {
    className: "pick", title: cell.note ?? "", "aria-pressed": Boolean(cell.is_chosen),
  });
}

function drawPages({ first, size, total }, ask) {
  const end = Math.min(first + size, total);
  return h("div.pager.pages",
    total > size && pagerButtons("page", { start: first, end, total }, (row) => ask({ first: row })),
    h(".aside", `${number(first + 1)} to ${number(end)} of ${number(total)}`));
}
