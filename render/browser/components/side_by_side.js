// Draws two traces stage by stage (see render/compare/side_by_side.py).
import "../trace.js";
import "../styles/side_letters.css";
import "../styles/compare.css";
import "../unpack.js";

const STATUS_WORDS = { same: "same", first: "first difference", differs: "differs" };
const FADE_PIXELS = 32; // as in compare.css
const BOTH_HINT = "Hover over anything to follow it through both tokenizers. Click it to look inside the models.";

/** Scrolls the box, and not the page, until the element is visible. */
function reveal(box, element) {
  if (!element) return;
  const [outer, inner] = [box.getBoundingClientRect(), element.getBoundingClientRect()];
  if (inner.left < outer.left || inner.right > outer.right - FADE_PIXELS) {
    box.scrollLeft += inner.left - outer.left - outer.width / 3;
  }
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    box.scrollTop += inner.top - outer.top - outer.height / 3;
  }
}

class SideBySide extends TraceView {
  static newState() {
    const side = () => ({ openConfigs: {}, work: {} });
    return { stored: false, opened: {}, sides: [side(), side()] };
  }

  constructor(container, state) {
    super(container, state);
    listen(this.root, "cause", () => this.presentation.update());
  }

  show(view) {
    this.view = view;
    this.root.classList.add("compare");
    if (view.focus && view.focus.stamp !== this.state.focusStamp) {
      this.state.focusStamp = view.focus.stamp;
      applyLinkOptions(this.state, view.focus.options);
    }
    this.draw({ isUpdate: !this.awaitsWork });
    this.showSelection();
  }

  press(event) {
    const work = event.target.closest(".work");
    if (work) pressInWork(work, event);
  }

  hover(target) {
    const span = target?.span[0] >= 0 ? target.span : null;
    announce("hover", span);
    for (const lanes of span ? this.rows.querySelectorAll(".lanes:not(:hover)") : []) {
      reveal(lanes, lanes.querySelector(".lit"));
    }
    this.inspector.textContent = target?.note || BOTH_HINT;
    this.inspector.classList.toggle("active", Boolean(target?.note));
  }

  hasModel = true;

  openModel() {
    this.state.opened.model = true;
    this.draw();
  }

  isOpen(band) {
    return this.state.opened[band.key] ?? band.is_open;
  }

  get memory() {
    return { ...this.state.sides };
  }

  /** Returns the verdict, its causes, and each stage that does something, with A above B. */
  slides() {
    const { view, state } = this;
    const stages = (at, rows, title, name = "") => ({
      kind: "stages", key: at, stored: state.stored, detailTitle: `${title} of ${"AB"[at]}`,
      rows: rows.map((row) => ({ ...row, title: [sideLetter(at), name] })),
    });
    const ids = view.bands.find((band) => band.key === "ids")?.sides ?? [];
    const tokens = ids.map((rows, at) => stages(at, rows.map((row) => ({ ...row, summary: "", effect: "", table: null })), "IDs", view.names[at]));
    const input = { kind: "stages", key: 0, rows: [{ ...view.bands[0].sides[0][0], title: "", summary: "" }] };
    const cause = state.cause?.element.isConnected ? state.cause.blocks : [];
    const extent = this.drawExtent();
    const slideOf = (band) => {
      const { sides, isOpen } = this.plan(band);
      if (band.key === "input" || !sides.some(Array.isArray)) return [];
      const blocks = sides.map((side, at) => stages(at, Array.isArray(side)
        ? side.map(([row]) => (isOpen ? row : { ...row, summary: "", table: null }))
        : [{ kind: band.key, name: "", summary: side, lanes: [], effect: "" }], band.title));
      return { title: `${band.title}: ${STATUS_WORDS[band.status]}`, blocks };
    };
    return [
      { title: "Verdict", blocks: [view.verdict, input, ...tokens, ...(extent ? [{ kind: "remark", text: extent.textContent }] : [])] },
      ...(cause.length ? [{ title: "Why", blocks: cause }] : []),
      ...view.bands.flatMap(slideOf),
    ];
  }

  leave() {
    this.draw();
  }

  draw({ isUpdate = false } = {}) {
    if (this.presentation.isOpen) return this.presentation.update();
    const { view } = this;
    this.root.classList.toggle("shows-stored", this.state.stored);
    const heads = [0, 1].map((at) => h("div.side", sideLetter(at)));
    const top = h("div.band.heads", h("div"), heads);
    const [oldTop, ...elements] = this.rows.children;
    if (isUpdate && elements.length === view.bands.length) {
      oldTop.replaceWith(top);
      const updates = view.bands.map((band, at) => [elements[at], () => this.updateBand(elements[at], band)]);
      visibleFirst(this, updates, () => this.markWork());
    } else {
      this.later = null;
      redraw(this.rows, top, view.bands.map((band) => this.drawBand(band)));
      this.markWork();
    }
  }

  markWork() {
    for (const side of this.rows.querySelectorAll(".band.open .side")) {
      const work = side.rows.find((row) => row.work)?.work;
      markOpenWord(side, work, ".lanes .group");
    }
    for (const lanes of this.rows.querySelectorAll(".brief .lanes")) reveal(lanes, lanes.querySelector(".marked"));
    this.inspector.textContent = BOTH_HINT;
    this.drawToolbar();
  }

  /** Returns each side's rows with their drawing options, or a placeholder text. */
  plan(band) {
    const isOpen = band.key !== "input" && this.isOpen(band);
    const sides = band.sides.map((rows) => this.planSide(band, rows, isOpen));
    const notices = band.key === "input" ? this.view.notices : [[], []];
    const shapes = sides.map((side) => (Array.isArray(side) ? side.length : side));
    return { isOpen, sides, notices, frame: JSON.stringify([band.key, band.status, isOpen, shapes, notices]) };
  }

  /** Plans one side. A closed stage shows its components' names and its final output. */
  planSide(band, rows, isOpen) {
    if (!rows.length) return this.hasFailedBefore(band, rows) ? "Not reached" : "None";
    if (isOpen) return rows.map((row) => [row, { heading: "" }]);
    const last = rows.at(-1);
    const names = rows.filter((row) => row.pointer).map((row) => row.name).filter(Boolean);
    const name = [names.join(", "), !last.pointer && last.name].filter(Boolean).join(" · ");
    const isUnchanged = band.sides.flat().every((row) => !row.changed) && band.status === "same";
    if (isUnchanged) return name ? `${name}: no change` : "No change";
    return [[{ ...last, name, changed: true }, { heading: "", brief: true }]];
  }

  drawBand(band) {
    const { isOpen, sides, notices, frame } = this.plan(band);
    const toggle = () => ((this.state.opened[band.key] = !isOpen), this.draw());
    const title = band.key === "input" ? band.title
      : button(`band-${band.key}`, band.title, toggle, { "aria-expanded": isOpen });
    const halves = sides.map((side, at) => h("div.side", { "data-side": "AB"[at], rows: band.sides[at] },
      Array.isArray(side) ? side.map(([row, how]) => drawRow(row, this.state.sides[at], how)) : h("p.aside.none", side),
      notices[at].map(([kind, text]) => h(`div.notice.${kind}`, h(".sign", "!"), h(".words", text)))));
    return h(`div.band.${band.status}.${isOpen ? "open" : ""}`, { "data-band": band.key, frame },
      h("div.gutter", h("h3.stage", title), h(".status", band.status && `${band.status === "same" ? "=" : "≠"} ${STATUS_WORDS[band.status]}`)), halves);
  }

  updateBand(element, band) {
    const { sides, frame } = this.plan(band);
    if (element.frame !== frame) return keepingFocus(this.rows, () => element.replaceWith(this.drawBand(band)));
    element.querySelectorAll(".side").forEach((half, at) => {
      half.rows = band.sides[at];
      half.querySelectorAll(".row").forEach((row, index) => {
        const [data, how] = sides[at][index];
        updateRow(row, data, this.state.sides[at], how);
      });
    });
  }

  hasFailedBefore(band, rows) {
    const { bands } = this.view;
    const side = band.sides.indexOf(rows);
    return bands.slice(0, bands.indexOf(band)).some((each) => each.sides[side].some((row) => row.error));
  }

  drawToolbar() {
    const { state, view } = this;
    const stages = view.bands.filter((band) => band.key !== "input");
    const areOpen = stages.every((band) => this.isOpen(band));
    const openAll = () => {
      if (areOpen) state.opened = {};
      else stages.forEach((band) => (state.opened[band.key] = true));
      this.draw();
    };
    const next = view.next_difference;
    redraw(
      this.toolbar,
      button("all", "Open every stage", openAll, { "aria-pressed": areOpen }),
      this.presentation.button(),
      this.drawExtent(),
      next !== null && button("next-difference", "Next difference ›", () => this.ask({ show: next, pin: next })),
      h(".options",
        this.rows.querySelector(".marked") && h(".legend", "Marked: ", h(".character.marked", view.marks)),
        view.byte_level && this.checkbox("stored", "Stored spelling (Ġ)")),
    );
  }
}

function mount({ parentElement, data, setTriggerValue }) {
  parentElement.view ??= new SideBySide(parentElement, viewState("compare", SideBySide.newState()));
  parentElement.view.ask = (request) => setTriggerValue("request", { ...request, time: Date.now() });
  parentElement.view.show(data);
}
