// The result under the input: the figures, the passage of each tokenizer, and what was lost.
import "./passage.js";
import "./headline.js";

const SHOW_CHOICES = { text: "Text", ids: "IDs", both: "Both" };
const PASSAGE_HINT = "Click a token, or use the arrows and Enter, to see how it was made.";

class ResultView {
  constructor(container) {
    this.state = viewState("result", { show: "both", stored: false });
    this.sides = [];
    this.matches = [];
    this.field = h("input", {
      type: "search", placeholder: "Find text or ID", "aria-label": "Find text or ID", "data-control": "find",
      oninput: () => this.find(),
      onkeydown: (event) => event.key === "Enter" && this.goToMatch(event.shiftKey ? -1 : 1),
    });
    this.counter = h(".aside.counter", { role: "status" });
    this.choices = h(".choices", { role: "group", "aria-label": "Show" }, Object.entries(SHOW_CHOICES).map(([show, text]) =>
      button(`show-${show}`, text, () => ((this.state.show = show), this.draw()))));
    this.tools = h(".tools", this.counter, this.field, this.choices);
    this.inspector = h("div.inspector", PASSAGE_HINT);
    this.verdict = h("div.top");
    this.summary = h("div.summary", { role: "status" });
    this.notices = h("div.notices");
    this.sideBoxes = h("div.sides");
    this.root = h("div.panel.result", this.verdict, this.sideBoxes, h("div.foot", this.inspector), this.summary, this.notices);
    container.append(this.root);
    listen(this.root, "options", (options) => (Object.assign(this.state, options), this.draw()));
  }

  show(view) {
    this.view = view;
    this.summary.textContent = view.summary ?? "";
    if (view.hint) this.inspector.textContent = view.hint;
    if (this.sides.length !== view.sides.length) {
      this.sides = view.sides.map((side) => this.createSide(side.name));
      this.sideBoxes.replaceChildren(...this.sides.map((side) => side.element));
      (this.sides.length === 1 ? this.sides[0].copy : this.inspector)[this.sides.length === 1 ? "before" : "after"](this.tools);
    }
    redraw(this.verdict, view.verdict && drawHeadline(view.verdict));
    redraw(this.notices, view.notices.map((notice) => h(`div.notice.${notice.kind}`, h(".sign", "!"), h(".words", notice.text),
      notice.pointer && button(`notice-${notice.pointer.replace(/\W/g, "-")}-${notice.kind}`, "Show", () => announce("notice", notice)))));
    this.draw();
  }

  createPassage() {
    return new Passage(this.state, (note) => {
      this.inspector.textContent = note || (this.view.hint ?? PASSAGE_HINT);
      this.inspector.classList.toggle("active", Boolean(note));
    });
  }

  createSide(name) {
    const passage = this.createPassage();
    const figures = h("div.figures");
    const copy = button(`copy${name}`, "Copy", () => copyText(passage.asJson(), copy), { title: "Copy what is shown, as a JSON list" });
    const letter = name && sideLetter("AB".indexOf(name));
    return { passage, figures, copy, element: h("div.column", h("div.head", letter, figures, copy), passage.box) };
  }

  draw() {
    for (const choice of this.choices.children) choice.ariaPressed = choice.dataset.control === `show-${this.state.show}`;
    this.view.sides.forEach(({ figures, passage }, at) => {
      const side = this.sides[at];
      side.figures.replaceChildren(...drawFigures(figures));
      side.passage.box.hidden = side.copy.hidden = !passage;
      side.passage.match = null;
      side.passage.show(passage ?? { text: "", pieces: [], items: [] });
    });
    if (this.field.value) this.find();
  }

  find() {
    const query = this.field.value;
    this.matches = this.sides.map(({ passage }) => (query ? passage.search(query) : []));
    this.matchAt = 0;
    this.goToMatch(0);
  }

  goToMatch(by) {
    const total = Math.max(0, ...this.matches.map((each) => each.length));
    this.matchAt = total && (this.matchAt + by + total) % total;
    this.counter.textContent = !this.field.value ? "" : total ? `${number(this.matchAt + 1)} of ${number(total)}` : "No match";
    this.sides.forEach(({ passage }, at) => passage.showMatch(this.matches[at]?.[this.matchAt] ?? null));
  }
}
