// More blocks, for the Learn and Vocabulary pages (see render/trace_blocks.py).
import "./rows.js";
import "./blocks.js";
import "./curve.js";
import "./styles/trace_blocks.css";

/** Adds hover highlighting within one block, and a line for the hovered cell's note. */
function withHover(element, hint = "") {
  const line = h("div.inspector", hint);
  element.onmouseover = element.onmouseleave = (event) => {
    const target = event.type === "mouseover" && targetOf(event.target);
    markOverlapping(element, target && target.span, "lit");
    line.textContent = target?.note || hint;
  };
  element.append(line);
  return element;
}

Object.assign(BLOCKS, {
  stages(block, ask, memory) {
    const state = (memory[block.key] ??= { openConfigs: {}, work: {} });
    if (block.focus && block.focus.stamp !== state.focusStamp) Object.assign(state, { focusStamp: block.focus.stamp, work: { opensAt: block.focus.round } });
    const hasWork = block.opensWords || block.rows.some((row) => row.work);
    const rows = block.rows.map((row, at) =>
      drawRow(row, state, { heading: row.kind === block.rows[at - 1]?.kind ? "" : row.title, brief: row.brief }));
    const element = h(`div.exhibit.${block.stored ? "shows-stored" : ""}`, h("div.rows", rows));
    markOpenWord(element, block.openWork ?? block.rows.find((row) => row.work)?.work);
    element.onclick = ({ target }) => {
      const found = hasWork && !target.closest(".work") && targetOf(target);
      if (found) ask({ pin: found.span[0], piece: found.piece ?? null });
    };
    element.onkeydown = (event) => void (event.target.closest(".work") && pressInWork(event.target.closest(".work"), event));
    return withHover(element, block.hint);
  },

  lines: (block) => h(`div.lines.${block.stored ? "shows-stored" : ""}`, block.lines.map(([lane, words]) =>
    h("div.outcome-line", drawLane(lane), h(".effect.aside", words)))),

  figures: (block) => h("div.figures", drawFigures(block.figures)),

  sentence: (block, ask) => h("p.sentence", block.parts.map((part) => drawValue(part, ask))),

  facts: (block, ask) => h("dl.facts", block.facts.map(([name, parts]) =>
    [h("dt", name), h("dd", parts.map((part) => drawValue(part, ask)))])),

  chips: (block, ask) => h("div", block.title && h("h3.title", block.title),
    block.page?.total > 0 && drawPages(block.page, ask),
    withArrowKeys(h("div.chips", block.cells.map((cell) => (cell.pick === undefined ? drawToken(cell) : drawPick(cell, ask))))),
    block.aside && h("p.aside", block.aside)),

  prose: (block) => h("div.prose", block.paragraphs.map((parts) => h("p", parts.map(([tag, text]) => h(tag, text))))),

  lane: (block) => h("div", h("h3.title", block.title), drawLane(block.lane)),

  curve: drawCurve,

  bars(block) {
    const most = Math.max(1, ...block.bars.map(([, value]) => value));
    return h("div", h("h3.title", block.title), h("div.bars", block.bars.map(([parts, value], at) => [
      h(".parts", parts.map((part) => drawValue(part))),
      h(".track", h(`.fill.${at ? "" : "first"}`, { style: { width: `${(80 * value) / most}%` } }), number(value)),
    ])));
  },

  work: (block, ask, memory) => h(`div.lone-work.${block.stored ? "shows-stored" : ""}`, drawWork(block.work, (memory.work ??= {}))),

  stack: (block, ask, memory) => h("div.block-stack", drawBlocks(block, ask, memory)),
});
