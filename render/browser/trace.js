// The whole view of a trace: figures, notices, the toolbar, and the rows.
import "./slides.js";
import "./shared_state.js";

const PLAY_MILLISECONDS = 1800;
const HINT = "Hover over anything to follow it through every stage.";
const MODEL_HINT = `${HINT} Click it to look inside the model. ← and → step.`;

/** Takes the options of a share link. */
function applyLinkOptions(state, options) {
  if (!options) return;
  Object.assign(state, { stored: options.stored === "1", hideUnchanged: options.hide === "1" });
  const forResult = { stored: state.stored, ...(["text", "ids", "both"].includes(options.show) && { show: options.show }) };
  Object.assign(viewState("result", {}), forResult);
  announce("options", forResult);
}

class TraceView {
  static newState() {
    return { step: null, stepKey: "", hideUnchanged: false, stored: false, openConfigs: {}, openRows: {}, work: {} };
  }

  /** The caller sets `ask`, which requests another window or pre-token. */
  constructor(container, state) {
    this.state = state;
    for (const name of ["toolbar", "inspector", "rows"]) this[name] = h(`div.${name}`);
    this.bar = h("div.bar", this.toolbar, this.inspector);
    this.root = h("div.trace", { tabIndex: -1 }, this.bar, this.rows);
    this.rows.onmouseover = (event) => this.hover(targetOf(event.target));
    this.rows.onmouseleave = () => this.hover(null);
    this.rows.onclick = (event) => this.click(event.target);
    this.root.onkeydown = (event) => this.press(event);
    container.append(this.root);
    this.presentation = new Slides(this.root, this);
    listen(this.root, "hover", (span) => markOverlapping(this.rows, span, "lit"));
    listen(this.root, "select", ({ position, byKeyboard }) => this.select({ show: position, pin: position }, byKeyboard));
    listen(this.root, "notice", (notice) => this.showNotice(notice));
    // The arrow keys also step while nothing on the page has the focus.
    const pressAnywhere = (event) => {
      if (!this.root.isConnected) document.removeEventListener("keydown", pressAnywhere);
      else if (event.target === document.body) this.press(event);
    };
    document.addEventListener("keydown", pressAnywhere);
  }

  show(view) {
    const { state } = this;
    this.view = view;
    const isMoved = view.focus && view.focus.stamp !== state.focusStamp;
    if (isMoved) {
      const { step: name, stamp, round = null } = view.focus;
      const step = view.rows.findIndex((row) => row.id === name);
      Object.assign(state, { step: step < 0 ? null : step, stepKey: rowKey(view.rows[step] ?? {}), focusStamp: stamp });
      state.work = { opensAt: round };
      applyLinkOptions(state, view.focus.options);
    }
    if (state.step !== null && state.stepKey !== rowKey(view.rows[state.step] ?? {})) {
      state.step = Math.max(0, view.rows.findIndex((row) => rowKey(row) === state.stepKey));
    }
    this.draw({ isUpdate: !this.awaitsWork && !isMoved });
    this.showSelection();
  }

  showNotice({ pointer, position }) {
    this.pause();
    if (position !== null) this.ask({ show: position, pin: position });
    const step = this.view.rows.findIndex((row) => row.pointer === pointer);
    if (step >= 0) this.go(step);
  }

  /** Returns the indexes of the rows that Back and Next visit. */
  get stops() {
    return [...this.view.rows.keys()].filter((at) =>
      this.view.rows[at].changed || this.view.rows[at].findings ||
      !this.state.hideUnchanged || at === this.state.step);
  }

  get modelStep() {
    return this.view.rows.findIndex((row) => "work" in row);
  }

  go(step) {
    this.state.step = step;
    this.draw();
    if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView({ block: "start" });
    if (step !== null) this.bringIntoView(this.rows.lastChild, { onlyIfHidden: true });
  }

  /** Scrolls no further than needed, and never leaves the element's top under the sticky bar. */
  bringIntoView(element, { onlyIfHidden = false } = {}) {
    if (!element) return;
    const box = element.getBoundingClientRect();
    if (onlyIfHidden && box.top < innerHeight - 140) return;
    const covered = parseFloat(getComputedStyle(this.bar).top) + this.bar.offsetHeight + 8;
    element.style.scrollMarginTop = `${covered}px`;
    element.scrollIntoView({ block: box.height > innerHeight - covered ? "start" : "nearest" });
  }

  move(by) {
    const { stops, state } = this;
    const next = state.step === null ? stops[0] : stops[stops.indexOf(state.step) + by];
    if (next !== undefined) this.go(next);
  }

  togglePlay() {
    if (this.timer) return this.pause();
    if (this.state.step === null || this.state.step === this.stops.at(-1)) this.state.step = 0;
    this.timer = setInterval(() => {
      this.move(1);
      if (this.state.step === this.stops.at(-1) || !this.root.isConnected) this.pause();
    }, PLAY_MILLISECONDS);
    this.draw();
  }

  pause() {
    this.timer = clearInterval(this.timer);
    this.drawToolbar();
  }

  press(event) {
    const work = event.target.closest(".work");
    if (work) return pressInWork(work, event);
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const isPlain = !event.altKey && !event.ctrlKey && !event.metaKey;
    if (!by || !isPlain || event.target.matches("input[type=range]")) return;
    event.preventDefault();
    this.pause();
    this.move(by);
    if (!this.root.contains(this.root.getRootNode().activeElement)) this.root.focus();
  }

  hover(target) {
    announce("hover", target?.span);
    this.inspector.textContent = target ? target.note : this.hasModel ? MODEL_HINT : HINT;
    this.inspector.classList.toggle("active", Boolean(target));
  }

  /** Asks for the model's work on the clicked pre-token. */
  click(element) {
    const target = targetOf(element);
    const isFromText = target && target.span[0] >= 0 && target.span[0] <= this.view.window.total;
    if (!isFromText || !this.hasModel || element.closest(".work")) return;
    const clicked = element.closest(".linked")?.source.span ?? target.span;
    this.select({ pin: clicked[0], piece: target.piece ?? null });
  }

  select(request, byKeyboard = false) {
    this.ask(request);
    this.awaitsWork = { byKeyboard, until: Date.now() + 10_000 };
    if (this.hasModel) this.openModel();
  }

  /** Scrolls to the model's work once it has come, and for the keyboard moves the focus there. */
  showSelection() {
    const { byKeyboard, until } = this.awaitsWork ?? {};
    this.awaitsWork = null;
    if (!(Date.now() < until) || this.presentation.isOpen) return;
    const work = this.rows.querySelector(".work");
    this.bringIntoView(work ?? this.rows.firstChild);
    if (byKeyboard) (work?.querySelector('[data-control="merges"]') ?? work)?.focus({ preventScroll: true });
  }

  get hasModel() {
    return this.modelStep >= 0;
  }

  openModel() {
    if (this.state.step !== null) this.go(this.modelStep);
  }

  /** Draws the rows. With `isUpdate`, only the data changed, so elements are reused. */
  draw({ isUpdate = false } = {}) {
    const { rows } = this.view;
    const { state, stops } = this;
    this.root.classList.toggle("shows-stored", state.stored);
    state.stepId = rows[state.step]?.id;
    if (this.presentation.isOpen) return this.presentation.update();
    const stages = rows.map((row, at) => row.kind !== rows[at - 1]?.kind);
    const heading = (at) => `${stages.slice(0, at + 1).filter(Boolean).length} ${rows[at].title}`;
    let shown = stops.map((at, index) =>
      [rows[at], { heading: rows[at].kind !== rows[stops[index - 1]]?.kind ? heading(at) : "", folds: true }]);
    if (state.step !== null) {
      state.stepKey = rowKey(rows[state.step]);
      const earlier = [...new Set([0, stops[stops.indexOf(state.step) - 1]])].filter((at) => at < state.step);
      shown = [...earlier, state.step].map((at) => [rows[at], { heading: heading(at), brief: at < state.step }]);
    }
    const elements = [...this.rows.querySelectorAll(".row")];
    const rail = this.rows.querySelector(".rail");
    if (isUpdate && elements.length === shown.length && !rail === (state.step === null)) {
      if (rail) keepingFocus(this.rows, () => rail.replaceWith(this.drawRail()));
      const updates = shown.map(([row, how], at) => [elements[at], () => updateRow(elements[at], row, state, how)]);
      visibleFirst(this, updates, () => this.markWork());
    } else {
      this.later = null;
      const scrolled = this.rows.querySelector(".table")?.scrollTop;
      redraw(this.rows, state.step !== null && this.drawRail(), shown.map(([row, how]) => drawRow(row, state, how)));
      if (scrolled) this.rows.querySelector(".table")?.scrollTo(0, scrolled);
      this.markWork();
    }
    this.inspector.textContent = this.hasModel ? MODEL_HINT : HINT;
    this.drawToolbar();
  }

  markWork() {
    const work = this.view.rows.find((row) => row.work)?.work;
    markOpenWord(this.rows, work, '[data-kind="model"] .group, .group.boxed');
    publish(this.root, "opened", this.view.is_pinned && work ? work.subject.span : null);
  }

  get memory() {
    return { pipeline: this.state };
  }

  /** Returns a slide for each stop, with the previous stop's output at its top. */
  slides() {
    if (this.timer) this.pause();
    const { stops, state, view: { rows } } = this;
    const extent = this.drawExtent();
    return stops.map((at, index) => {
      const before = rows[stops[index - 1]];
      const shown = [before && { ...before, work: null, brief: true }, rows[at]].filter(Boolean)
        .map((row) => ({ ...row, title: "", table: null, findings: null }));
      const stages = { kind: "stages", key: "pipeline", rows: shown, stored: state.stored, opensWords: this.hasModel };
      return { title: rows[at].title, row: at, blocks: [stages, ...(extent ? [{ kind: "remark", text: extent.textContent }] : [])] };
    });
  }

  leave(slide) {
    this.go(slide.row);
  }

  drawRail() {
    return h("nav.rail", { "aria-label": "Steps" }, this.stops.map((at) => {
      const row = this.view.rows[at];
      return button(`step-${at}`, rowTitle(row, this.view.rows), () => (this.pause(), this.go(at)), {
        className: `${at === this.state.step ? "current" : ""} ${row.changed ? "" : "unchanged"}`,
        title: row.changed ? row.title : `${row.title}: no change`,
      });
    }));
  }

  drawToolbar() {
    const { state, stops } = this;
    const manual = (action) => () => (this.pause(), action());
    redraw(
      this.toolbar,
      button("all", "All stages", manual(() => this.go(null)), { "aria-pressed": state.step === null }),
      button("back", "‹ Back", manual(() => this.move(-1)), {
        "aria-disabled": state.step === null || state.step === stops[0],
      }),
      button("next", "Next ›", manual(() => this.move(1)), {
        "aria-disabled": state.step === stops.at(-1),
      }),
      button("play", this.timer ? "Pause" : "Play", () => this.togglePlay()),
      this.presentation.button((slide) => slide.row === state.step),
      this.drawExtent(),
      h(".options",
        this.view.byte_level && this.checkbox("stored", "Stored spelling (Ġ)"),
        this.checkbox("hideUnchanged", "Hide unchanged")),
    );
  }

  checkbox(name, text) {
    const onchange = (event) => {
      this.state[name] = event.target.checked;
      announce("options", { stored: this.state.stored });
      this.draw();
    };
    return h("label", h("input", { type: "checkbox", checked: this.state[name], "data-control": name, onchange }), text);
  }

  drawExtent() {
    const { start, end, total, is_whole, unit } = this.view.window;
    return !is_whole && h(".aside.extent", `Showing ${unit} ${number(start)} to ${number(end)} of ${number(total)}`);
  }
}
