// Presentation mode: one stage per screen, as large as fits, and nothing else.
import "./trace.js";
import "./styles/presentation.css";

const SLIDE_KEYS = { ArrowLeft: -1, PageUp: -1, ArrowRight: 1, PageDown: 1, " ": 1, Home: -Infinity, End: Infinity };
const MERGE_KEYS = { ArrowUp: "merge-back", ArrowDown: "merge-next" };
const ZOOMS = [2.8, 2.5, 2.2, 2, 1.8, 1.65, 1.5, 1.35, 1.2, 1];
const MAX_NARROW_TREE = 10; // symbols
const MIN_SLIDE_WIDTH = 620; // in pixels before zooming

class Slides {
  /** Creates a modal dialog, which covers the page, traps the focus and closes on Escape. */
  constructor(trace) {
    this.trace = trace;
    this.slide = h("div.slide");
    this.foot = h("div.slide-foot");
    this.dialog = h("dialog.slides", { "aria-label": "Presentation", tabIndex: -1 }, this.slide, this.foot);
    this.dialog.onkeydown = (event) => this.press(event);
    this.dialog.onclose = () => {
      trace.draw();
      trace.toolbar.querySelector('[data-control="present"]').focus();
    };
    this.slide.onmouseover = (event) => markOverlapping(this.slide, targetOf(event.target)?.span, "lit");
    this.slide.onclick = (event) => trace.click(event.target);
    new ResizeObserver(() => this.fit()).observe(this.dialog);
    trace.root.append(this.dialog);
  }

  get isOpen() {
    return this.dialog.open;
  }

  open() {
    this.dialog.showModal();
    this.trace.go(this.trace.state.step ?? 0);
  }

  press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === " " && event.target !== this.dialog) return; // it presses the focused button
    const work = event.target.closest(".work");
    if (work && /^Arrow(Left|Right)$/.test(event.key)) return pressInWork(work, event);
    if (event.key in SLIDE_KEYS) this.move(SLIDE_KEYS[event.key]);
    else if (event.key in MERGE_KEYS) this.slide.querySelector(`[data-control="${MERGE_KEYS[event.key]}"]`)?.click();
    else return;
    event.preventDefault();
  }

  move(by) {
    const { stops, state } = this.trace;
    this.trace.go(stops[Math.max(0, Math.min(stops.indexOf(state.step) + by, stops.length - 1))]);
  }

  draw() {
    const { view, state, stops } = this.trace;
    const place = stops.indexOf(state.step);
    const [before, row] = [view.rows[stops[place - 1]], view.rows[state.step]];
    state.stepKey = rowKey(row);
    const bare = (each) => ({ ...each, table: null, findings: null, config: null });
    redraw(this.slide, h("h2", row.title),
      before && drawRow(bare(before), state, { heading: "", brief: true }),
      drawRow(bare(row), state, { heading: "" }));
    this.slide.querySelector(".work")?.classList.toggle("is-narrow", row.work.rounds?.[0].nodes.length <= MAX_NARROW_TREE);
    const merges = this.slide.querySelector('[data-control="merges"]') ? "↑ ↓ merges   " : "";
    redraw(this.foot, h("", { role: "status" }, `${place + 1} / ${stops.length}`),
      h(".keys", `← → stages   ${merges}`), button("leave", "Esc to leave", () => this.dialog.close()));
    this.fit();
    this.dialog.focus();
  }

  fit() {
    if (!this.isOpen) return;
    for (const zoom of ZOOMS.filter((each) => each === 1 || innerWidth / each >= MIN_SLIDE_WIDTH)) {
      this.slide.style.zoom = zoom;
      const isWide = [...this.slide.querySelectorAll(".scrolls")].some((box) => box.scrollWidth > box.clientWidth + 1);
      if (this.dialog.scrollHeight <= this.dialog.clientHeight && (!isWide || zoom < 1.4)) return;
    }
  }
}
