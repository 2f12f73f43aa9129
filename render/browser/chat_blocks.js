// Blocks of a conversation and its template, for slides and lessons. Nothing in them scrolls.
import "./trace_blocks.js";
import "./template_lines.js";
import "./chat_passage.js";

const MAX_BLOCK_TOKENS = 2000;

/** The turns whose tokens start from `first` and before `stop`, all drawn at once. */
class ChatExcerpt extends ChatPassage {
  constructor(data, first = 0, stop = Infinity) {
    super({ show: "text" }, () => {});
    this.range = [first, Math.min(stop, first + MAX_BLOCK_TOKENS)];
    this.box.onclick = this.box.onkeydown = null;
    this.show(data);
    const end = Math.min(stop, data.mask.length);
    const leftOut = end - (this.chunks.find(({ chunk }) => chunk.ordinal >= this.range[1])?.chunk.ordinal ?? end);
    if (leftOut > 0) this.box.append(h("p.aside", `${number(leftOut)} more tokens are not shown.`));
    for (const item of this.box.querySelectorAll("[tabindex]")) item.tabIndex = -1;
  }

  fill() {
    for (const element of this.chunks ?? []) {
      if (element.chunk.ordinal >= this.range[0] && element.chunk.ordinal < this.range[1]) this.drawChunk(element);
      else element.remove();
    }
  }
}

/** Splits a span of the text into the runs that one line of the template wrote. */
function runsByLine(sources, [start, end]) {
  const runs = [];
  for (const [from, to, line] of sources.filter((source) => source[1] > start && source[0] < end)) {
    if (runs.at(-1)?.line === line) runs.at(-1).span[1] = to;
    else runs.push({ line, span: [from, to] });
  }
  return runs;
}

Object.assign(BLOCKS, {
  conversation: ({ side, compares }) => h(`div.chat.excerpt.${compares ? "marks-differences" : ""}`, new ChatExcerpt(side.passage).box, drawChatLegend()),

  turn({ key, side, turn, next }, ask, memory) {
    const { box } = new ChatExcerpt(side.passage, turn.first, next?.first);
    const items = [...box.querySelectorAll(".linked")];
    const runs = runsByLine(side.passage.sources, [items[0].source.span[0], items.at(-1).source.span[1]]);
    const [source, lines] = [h("div.code-lines"), side.template.split(/\r\n?|\n/)];
    const { controls } = drawStepper((memory[key] ??= {}), runs.length, 0, ["Previous line", "Lines run", "Next line"], (at) => {
      const { span, line } = runs[at - 1] ?? {};
      markOverlapping(box, span, "selected");
      source.style.counterReset = `line ${line - 1}`;
      redraw(source, line > 0 && h("div.code-line.lit", lines[line - 1].trim()));
      return line ? `Written by line ${line}` : "Step to see which line wrote what";
    });
    return h("div.chat.excerpt.one-turn", controls, source, box, drawChatLegend());
  },

  template({ template, line }) {
    const lines = h("div.code-lines");
    drawTemplateLines(lines, template, line);
    return lines;
  },
});
