// A conversation's tokens by turn (see render/chat/view.py). Pointing at one announces its source.
import "./passage.js";
import "./styles/chat.css";

const DRAWN_AT_ONCE = 1500; // items; a longer passage is drawn as it scrolls

class ChatPassage extends Passage {
  show(data) {
    const { turns = [], differs = [] } = data;
    let tokens = 0;
    this.ordinals = data.items.map((number) => ("id" in data.pieces[number] ? tokens++ : null));
    const turnOf = new Map(turns.map((turn) => [turn.first, turn]));
    this.turnAt = (index) => turnOf.get(this.ordinals[index]);
    this.differs = new Set(differs);
    this.selected = this.pinned = null;
    const { scrollTop } = this.box;
    super.show(data);
    if (data.items.length <= DRAWN_AT_ONCE) this.box.scrollTop = scrollTop;
  }

  fill() {
    if (this.data?.items.length > DRAWN_AT_ONCE) super.fill();
    else this.chunks?.forEach((element) => this.drawChunk(element));
  }

  revealMessage(message) {
    const element = this.chunks.find((each) => this.turnAt(each.chunk.first)?.message === message);
    if (!element) return;
    const { scrollTop, clientHeight } = this.box;
    const bottom = element.offsetTop + element.offsetHeight;
    if (bottom < scrollTop + 20) this.box.scrollTop = element.offsetTop;
    else if (bottom > scrollTop + clientHeight && element.offsetTop > scrollTop) this.box.scrollTop = Math.min(element.offsetTop, bottom - clientHeight + 4);
  }

  startsChunk(index) {
    return Boolean(this.turnAt(index));
  }

  drawChunk(element) {
    const turn = !element.firstChild && this.turnAt(element.chunk.first);
    super.drawChunk(element);
    if (!turn) return;
    element.classList.add("turn");
    element.prepend(h("div.turn-label", h("strong", turn.label), " ", turn.count));
  }

  drawItem(index, ...rest) {
    const element = super.drawItem(index, ...rest);
    element.classList.toggle("own", this.sourcesOf(index).some((source) => source[3]));
    element.classList.toggle("loss", this.data.mask[this.ordinals[index]] === 1);
    element.classList.toggle("differs", this.differs.has(this.ordinals[index]));
    element.classList.toggle("odd", this.ordinals[index] % 2 === 1);
    return element;
  }

  sourcesOf(index) {
    const { sources } = this.data;
    const [start, end] = this.span(index);
    let [first, stop] = [0, sources.length];
    while (first < stop) {
      const middle = (first + stop) >> 1;
      if (sources[middle][1] <= start) first = middle + 1;
      else stop = middle;
    }
    while (stop < sources.length && sources[stop][0] < end) stop++;
    return sources.slice(first, stop);
  }

  /** A click keeps a token's source lit when the pointer leaves. */
  select(index) {
    if (index === undefined) return;
    if ("id" in this.piece(index)) this.focus(index);
    this.pinned = this.pinned === index ? null : index;
    this.markSelected(this.pinned === null ? null : this.span(index));
    this.onSelect(this.pinned === null ? 0 : this.span(index)[0]);
  }

  point(pointed) {
    const index = pointed ?? this.pinned ?? undefined;
    markOverlapping(this.box, pointed === undefined ? null : this.span(pointed), "lit");
    if (index === undefined) return announce("chat-source", null), this.onPoint("");
    const sources = this.sourcesOf(index);
    const lines = [...new Set(sources.map((source) => source[2]).filter(Boolean))];
    const paths = sources.map((source) => source[3]).filter(Boolean);
    announce("chat-source", { side: this.side, lines, paths });
    const { id } = this.piece(index);
    const loss = this.data.mask[this.ordinals[index]] ? "carries loss" : "no loss";
    const from = paths.slice(0, 1).map(([name, at, field]) => (name === "messages" ? `from the ${field} of message ${at + 1}` : `from the ${name}`));
    const written = lines.length ? [`written by line ${lines.join(" and ")}`] : [];
    this.onPoint([...(id === undefined ? ["In no token"] : [`ID ${id}`, loss]), ...from, ...written].join(", "));
  }
}

function drawChatLegend() {
  return h(".legend", [["", "template"], ["own", "message"], ["own.loss", "loss"], ["differs", "differs"]].map(([marks, text]) =>
    h(`.item.${marks}`, h(".box", text))));
}
