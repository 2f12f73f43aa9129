// The Chat page's result: the figures and passage of each side, and their slides.
import "./result.js";
import "./slides.js";
import "./chat_blocks.js";

const CHAT_HINT = "Point at a token, or use the arrows, to see where it came from.";

class ChatView extends ResultView {
  /** `openOnPipeline` is left out where there is no app. */
  constructor(container, openOnPipeline) {
    super(container);
    this.state = viewState("chat", { show: "text", stored: false });
    this.place = { side: 0, position: 0 };
    this.inspector.textContent = CHAT_HINT;
    this.summary.classList.add("aside");
    this.templates = h("div.templates");
    this.presentation = new Slides(container, this);
    this.actions = h(".tools", openOnPipeline && button("pipeline", "Open on Pipeline", () => openOnPipeline(this.place)), this.presentation.button());
    this.inspector.after(drawChatLegend(), this.actions);
    this.root.append(this.templates);
    this.root.classList.add("chat", openOnPipeline ? "in-app" : "alone");
    // Findings follow the tokens, so that a keystroke does not wait for them.
    subscribe(this.root, "chat-findings", (findings) => ((this.findings = findings), this.drawCounts(), this.presentation.update()));
    listen(this.root, "chat-editing", (message) => ((this.editing = message), this.revealEdited()));
  }

  show(view) {
    this.made = 0;
    this.place = { side: 0, position: 0 };
    view.sides.forEach((side, at) => (side.name = view.sides.length > 1 ? "AB"[at] : ""));
    super.show(view);
    this.root.classList.toggle("compares", view.sides.length > 1);
    view.sides.forEach(({ failure }, at) => redraw(this.sides[at].failure, failure && h("div.notice", h(".sign", "!"), h(".words", failure.message),
      failure.line > 0 && button(`failure-${at}`, `Line ${failure.line}`, () => announce("chat-source", { side: at, lines: [failure.line], paths: [] })))));
    this.actions.hidden = view.sides.every((side) => side.failure);
    if (!this.root.classList.contains("in-app")) this.drawTemplates();
    this.revealEdited();
    this.presentation.update();
  }

  draw() {
    super.draw();
    this.drawCounts();
  }

  drawCounts() {
    this.view.sides.forEach(({ figures, failure }, at) => {
      const counts = [["error", "dropped"], ["warning", "unknown"]].flatMap(([name, mark]) => {
        const { length } = (this.findings ?? []).filter((each) => each.side === at && each.severity === name);
        return length && !failure ? [[`${length}`, length === 1 ? name : `${name}s`, mark]] : [];
      });
      this.sides[at].figures.replaceChildren(...drawFigures([...figures, ...counts]));
    });
    this.drawSummary();
  }

  /** Says how two sides differ. For one side, gives its worst finding, or else where its mask is from. */
  drawSummary() {
    const { comparison, sides } = this.view;
    const findings = sides.length > 1 || sides[0].failure ? [] : this.findings ?? [];
    const [worst] = ["error", "warning"].flatMap((name) => findings.filter((each) => each.severity === name));
    redraw(this.summary, !worst ? comparison ?? sides[0].mask
      : h(`div.notice.worst.${worst.severity === "error" ? "" : "unknown"}`, h(".sign", "!"),
        h(".words", { title: worst.message }, worst.message), button("findings", "Findings", () => announce("chat-show-findings"))));
  }

  revealEdited() {
    if (this.editing >= 0) for (const { passage } of this.sides) passage.revealMessage(this.editing);
  }

  createPassage() {
    const side = this.made++;
    const passage = new ChatPassage(this.state, (note) => (this.inspector.textContent = note || CHAT_HINT));
    return Object.assign(passage, { side, onSelect: (position) => (this.place = { side, position }) });
  }

  createSide(name) {
    const side = { ...super.createSide(name), failure: h("div.failure", { role: "alert" }) };
    side.element.append(side.failure);
    return side;
  }

  drawTemplates() {
    redraw(this.templates, this.view.sides.map(({ template, failure }, side) => {
      const lines = h("div.code-lines");
      const scroller = h("div.source-box", { tabIndex: 0, "aria-label": "Template" }, lines);
      drawTemplateLines(lines, template, failure?.line);
      followSources(scroller, lines, side);
      return scroller;
    }));
  }

  /** Returns each side's conversation, its turns one by one, its template and its findings. */
  slides() {
    const { sides, comparison } = this.view;
    const remark = (text) => ({ kind: "remark", text });
    const titled = (side, title, ...blocks) => ({ title: side.name ? `${side.name}: ${title}` : title, blocks });
    const whole = (side) => titled(side, `The conversation, in ${side.title}`, ...(side.failure ? [remark(side.failure.message)] : [
      { kind: "figures", figures: side.figures }, { kind: "conversation", side, compares: Boolean(comparison) }, remark(comparison ?? side.mask)]));
    const details = (side, at) => {
      const paragraphs = (this.findings ?? []).filter((each) => each.side === at)
        .map(({ severity, message }) => [["strong", `${severity}: `], ["span", message]]);
      return [
        ...(side.passage?.turns ?? []).map((turn, index, turns) =>
          titled(side, `Turn ${index + 1} of ${turns.length}`, { kind: "turn", key: `${at} ${index}`, side, turn, next: turns[index + 1] })),
        titled(side, "Template", { kind: "template", template: side.template, line: side.failure?.line }),
        ...(paragraphs.length ? [titled(side, "Findings", { kind: "prose", paragraphs })] : []),
      ];
    };
    return [...sides.map(whole), ...sides.flatMap(details)];
  }
}
