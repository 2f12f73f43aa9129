// The whole text, coloured by token (see render/pipeline/passage.py). Only what is in sight is drawn.
import "./lanes.js";
import "./shared_state.js";
import "./styles/passage.css";

const CHUNK_ITEMS = 250; // a chunk ends at the next line break, or at three times this
const COLOURS = 5;
const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Syriac}\p{Script=Thaana}\p{Script=Nko}]/u;
const LINE_BREAK = /\n|\u0001↵\u0001/g;
const STRAY_BYTE = /^⟨([0-9A-F]{2})⟩$/;

/** Returns a label's nodes, one list for each of its lines. */
function labelLines(label) {
  const lines = [[]];
  label.split(STAND_IN).forEach((part, at) => {
    const byte = at % 2 && part.match(STRAY_BYTE);
    if (byte) lines.at(-1).push(h(".stray", byte[1]));
    else if (at % 2) lines.at(-1).push(h(`.stand-in.${part === "⇥" ? "tab" : ""}`, part));
    else part.split("\n").forEach((text, line) => (line ? lines.push([text]) : lines.at(-1).push(text)));
    if (at % 2 && part === "↵") lines.push([]);
  });
  return lines;
}

class Passage {
  /** `state.show` is "text", "ids" or "both". `onPoint` gets the note on what is hovered or focused. */
  constructor(state, onPoint) {
    Object.assign(this, { state, onPoint, cursor: 0, selected: null, match: null });
    this.box = h("div.passage", { role: "listbox", "aria-label": "Tokens", tabIndex: -1 });
    this.box.onmouseover = (event) => this.point(this.indexAt(event.target));
    this.box.onmouseleave = () => this.point(undefined);
    this.box.addEventListener("focusout", () => this.point(undefined));
    this.box.addEventListener("focusin", (event) => this.point(this.indexAt(event.target)));
    this.box.onclick = (event) => this.box.getRootNode().getSelection?.().type === "Range" || this.select(this.indexAt(event.target));
    this.box.onkeydown = (event) => this.press(event);
    this.box.onscroll = () => this.fill();
    new ResizeObserver(() => requestAnimationFrame(() => this.fill())).observe(this.box);
    listen(this.box, "hover", (span) => markOverlapping(this.box, span, "lit"));
    subscribe(this.box, "opened", (span) => this.markSelected(span));
    listen(this.box, "leave-work", () => this.wasLeft && this.focus(this.cursor));
  }

  show(data) {
    this.data = data;
    this.characters = null;
    this.cursor = this.nextToken(Math.min(this.cursor, data.items.length - 1), 1) ?? this.nextToken(0, 1) ?? 0;
    const breaks = data.pieces.map((piece) => piece.text.match(LINE_BREAK)?.length ?? 0);
    const chunks = [];
    let chunk, ordinal = 0;
    data.items.forEach((number, index) => {
      if (!chunk || this.startsChunk?.(index)) chunks.push((chunk = { first: index, ordinal, lines: 0, width: 0 }));
      const piece = data.pieces[number];
      Object.assign(chunk, { stop: index + 1, lines: chunk.lines + breaks[number], width: chunk.width + piece.text.length });
      ordinal += "id" in piece;
      const size = index + 1 - chunk.first;
      const endsLine = breaks[number] && /(\n|↵\u0001)$/.test(piece.text);
      if (size >= (endsLine ? CHUNK_ITEMS : 3 * CHUNK_ITEMS)) chunk = null;
    });
    const { scrollTop } = this.box;
    const hadFocus = this.box.matches(":focus-within");
    const lineHeight = this.state.show === "both" ? 2.9 : 1.8;
    this.box.className = `passage shows-${this.state.show}`;
    this.box.replaceChildren(
      ...chunks.map((each) => h("div.chunk", { chunk: each, style: { height: `${(1 + each.lines + each.width / 110) * lineHeight}rem` } })),
      ...(data.left_out ? [h("p.aside", `${number(data.left_out)} more tokens are in the table's download.`)] : []),
    );
    this.chunks = [...this.box.querySelectorAll(".chunk")];
    if (!chunks.length) this.box.append(h(".aside", "No tokens"));
    else if (chunks.length === 1) this.drawChunk(this.chunks[0]); // the usual case needs no measuring
    else ((this.box.scrollTop = scrollTop), this.fill());
    if (hadFocus) this.focus(this.cursor);
  }

  /** Draws the chunks near the visible part, and empties those far from it. */
  fill() {
    // In a box that is removed or hidden, every chunk would measure as near.
    if (!(this.chunks?.length > 1) || !this.box.clientHeight) return;
    const { scrollTop, clientHeight } = this.box;
    for (const element of this.chunks) {
      const distance = Math.max(element.offsetTop - scrollTop - clientHeight, scrollTop - element.offsetTop - element.offsetHeight);
      if (distance < 200) this.drawChunk(element);
      else if (distance > 2000 && element.firstChild && !element.matches(":focus-within")) {
        element.style.height = `${element.offsetHeight}px`;
        element.replaceChildren();
      }
    }
    // Tab has to reach the passage even when the token with the cursor is not drawn.
    this.box.tabIndex = this.elementOf(this.cursor) ? -1 : 0;
  }

  drawChunk(element) {
    if (element.firstChild) return;
    const { first, stop } = element.chunk;
    let { ordinal } = element.chunk;
    const lines = [h("div.line")];
    for (let index = first; index < stop; index++) {
      const piece = this.piece(index);
      const label = (this.state.stored && piece.stored) || piece.text;
      const parts = labelLines(label);
      // Stored spelling has Ċ for a line break, and IDs have nothing.
      while (parts.length <= (piece.text.match(LINE_BREAK)?.length ?? 0)) parts.push([]);
      parts.forEach((nodes, line) => {
        if (line) lines.push(h("div.line"));
        if (line && !nodes.some(Boolean)) return;
        lines.at(-1).append(this.drawItem(index, nodes, line === 0, ordinal));
        if (!lines.at(-1).dir && /\p{L}/u.test(piece.text.replace(/\u0001.*?\u0001/g, "")) && !["special", "added"].includes(piece.mark)) {
          lines.at(-1).dir = RIGHT_TO_LEFT.test(piece.text) && this.state.show !== "ids" ? "rtl" : "ltr";
        }
      });
      ordinal += "id" in piece;
    }
    if (!lines.at(-1).firstChild) lines.pop();
    element.style.height = "";
    element.append(...lines);
  }

  /** A token that holds a line break has an element on each line, and the first has its ID. */
  drawItem(index, nodes, isFirst, ordinal) {
    const piece = this.piece(index);
    const span = this.span(index);
    const isToken = "id" in piece;
    const repeats = piece.repeats ? ` × ${number(piece.repeats)}` : "";
    const box = h(".box", h(".label", nodes, repeats), isToken && h("small", isFirst ? `${piece.id}` : "", repeats && h(".repeats", repeats)));
    const direction = RIGHT_TO_LEFT.test(piece.text) ? "rtl" : /^[^\u0001]*[\p{L}\p{N}]|\u0001.\u0001[\p{L}\p{N}]/u.test(piece.text) ? "ltr" : "";
    const element = h(`.${isToken ? "item" : "gap"}.${piece.mark || `colour-${ordinal % COLOURS}`}.${direction}`, /^[\u0001▁]/.test(piece.text) && h("wbr"), box);
    if (isToken && isFirst) {
      Object.assign(element, { role: "option", tabIndex: index === this.cursor ? 0 : -1 }).dataset.index = index;
    }
    if (this.data.classes?.[index]) element.classList.add(this.data.classes[index]);
    if (isFirst && this.data.notes?.[index]) box.append(h(".item-note", this.data.notes[index]));
    element.classList.toggle("selected", Boolean(this.selected) && overlaps(this.selected, span));
    element.classList.toggle("match", this.match?.[0] <= index && index <= this.match[1]);
    return Object.assign(linked(element, { span }), { index });
  }

  piece(index) {
    return this.data.pieces[this.data.items[index]];
  }

  span(index) {
    return [this.data.starts[index], this.data.ends[index]];
  }

  indexAt(element) {
    return element.closest(".linked")?.index;
  }

  elementOf(index) {
    return this.box.querySelector(`[data-index="${index}"]`);
  }

  nextToken(from, by) {
    for (let index = from; index >= 0 && index < this.data.items.length; index += by) {
      if ("id" in this.piece(index)) return index;
    }
  }

  /** Whether the item comes from the input. A token that was put in has a span past its end. */
  isFromInput(index) {
    return !this.data.text || this.data.starts[index] <= (this.characters ??= [...this.data.text]).length;
  }

  point(index) {
    announce("hover", index === undefined ? null : this.span(index));
    if (index === undefined) return this.onPoint("");
    const { id, mark } = this.piece(index);
    const [start, end] = this.span(index);
    const source = this.data.text && this.isFromInput(index) && this.characters.slice(start, Math.min(end, start + 40)).join("");
    const parts = [id !== undefined && `ID ${id}`, MARK_NOTES[mark], source && `from ${JSON.stringify(source)} at (${start}, ${end})`];
    this.onPoint(parts.filter(Boolean).join(", "));
  }

  select(index, byKeyboard = false) {
    if (index === undefined) return;
    if ("id" in this.piece(index)) this.focus(index);
    if (!this.isFromInput(index)) return;
    this.wasLeft = byKeyboard;
    this.markSelected(this.span(index));
    announce("select", { position: this.data.starts[index], byKeyboard });
  }

  markSelected(span) {
    markOverlapping(this.box, (this.selected = span), "selected");
  }

  /** Scrolls only the passage, never the page. */
  reveal(index) {
    const chunk = this.chunks.findLast((each) => each.chunk.first <= index);
    if (!chunk.firstChild) this.box.scrollTop = chunk.offsetTop;
    this.drawChunk(chunk);
    this.fill();
    const element = this.elementOf(index);
    const [outer, inner] = [this.box.getBoundingClientRect(), element.getBoundingClientRect()];
    if (inner.top < outer.top || inner.bottom > outer.bottom) this.box.scrollTop += inner.top - outer.top - outer.height / 2;
    this.fill();
    return element;
  }

  focus(index) {
    if (index === undefined || !this.chunks.length) return;
    this.elementOf(this.cursor)?.setAttribute("tabindex", -1);
    this.cursor = index;
    Object.assign(this.reveal(index), { tabIndex: 0 }).focus();
  }

  press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const forward = this.elementOf(this.cursor)?.closest(".line").dir === "rtl" ? -1 : 1;
    const actions = {
      ArrowRight: () => this.focus(this.nextToken(this.cursor + forward, forward)),
      ArrowLeft: () => this.focus(this.nextToken(this.cursor - forward, -forward)),
      ArrowDown: () => this.focus(this.onNextLine(1)),
      ArrowUp: () => this.focus(this.onNextLine(-1)),
      Home: () => this.focus(this.nextToken(0, 1)),
      End: () => this.focus(this.nextToken(this.data.items.length - 1, -1)),
      Enter: () => this.select(this.cursor, true),
    };
    if (!(event.key in actions) || !this.chunks.length) return;
    event.preventDefault();
    event.stopPropagation();
    actions[event.key]();
  }

  /** Returns the token that is nearest to the cursor on the line below (1) or above (-1). */
  onNextLine(by) {
    const rectangle = (element) => element.querySelector(".box").getClientRects()[0];
    const from = rectangle(this.reveal(this.cursor));
    const others = [...this.box.querySelectorAll("[data-index]")]
      .map((element) => [element.index, rectangle(element)])
      .filter(([, box]) => box && (box.top - from.top) * by > from.height / 2);
    const distance = ([, box]) => Math.round(Math.abs(box.top - from.top) / from.height) * 1e4 + Math.abs(box.left - from.left);
    return others.sort((a, b) => distance(a) - distance(b))[0]?.[0];
  }

  /** Returns each match as its first and last item: of an ID, of a token, or of the input's text. */
  search(query) {
    const { pieces, items, starts, ends, text } = this.data;
    const lowered = query.toLowerCase();
    const fits = pieces.map(({ id, token, text: label }) => id !== undefined &&
      (`${id}` === query.trim().replaceAll(",", "") || token === query || (!text && label.toLowerCase().includes(lowered.trim()))));
    const found = new Map();
    items.forEach((number, index) => fits[number] && found.set(index, index));
    const own = [...items.keys()].filter((index) => "id" in this.piece(index) && this.isFromInput(index));
    let [unit, point, next] = [0, 0, 0];
    for (const match of text.matchAll(new RegExp(query.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "giu"))) {
      point += [...text.slice(unit, match.index)].length;
      unit = match.index;
      while (next < own.length && ends[own[next]] <= point) next++;
      let stop = next;
      while (stop < own.length && starts[own[stop]] < point + [...match[0]].length) stop++;
      if (stop > next) found.set(own[next], own[stop - 1]);
    }
    return [...found].sort(([a], [b]) => a - b);
  }

  showMatch(match) {
    this.match = match;
    if (match) {
      this.elementOf(this.cursor)?.setAttribute("tabindex", -1);
      this.reveal((this.cursor = match[0])).tabIndex = 0;
    }
    for (const element of this.box.querySelectorAll(".linked")) {
      element.classList.toggle("match", match?.[0] <= element.index && element.index <= match[1]);
    }
  }

  /** Returns what is shown, as JSON: the tokens, the IDs, or pairs of both. */
  asJson() {
    const tokens = this.data.items.map((number) => this.data.pieces[number]).filter((piece) => "id" in piece);
    const entry = ({ id, token }) => ({ ids: `${id}`, text: JSON.stringify(token), both: `[${JSON.stringify(token)}, ${id}]` })[this.state.show];
    return `[${tokens.flatMap((piece) => Array(piece.repeats ?? 1).fill(entry(piece))).join(", ")}]`;
  }
}

const MARK_NOTES = {
  byte: "one byte of a character",
  unknown: "unknown",
  added: "an added token",
  special: "put in by the post-processor",
  padding: "padding",
  skipped: "skipped as a special token",
  dropped: "dropped",
  truncated: "truncated",
  space: "whitespace that is in no token",
  whole: "one character, split among these tokens",
};
