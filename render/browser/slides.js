// Present: shows slides of blocks (see render/slides.py), one per screen, in large type.
import "./slide_content.js";
import "./slide_parts.js";
import "./styles/slides.css";

const SCREEN = { width: 1280, height: 720 };
const STANDARD_ZOOM = 1.6; // on that screen. The smallest type, 0.76rem, is then 18 px.
const ENLARGEMENTS = [1.6, 1.4, 1.25, 1.12]; // for a slide that has room to spare
const SLIDE_KEYS = { ArrowLeft: -1, PageUp: -1, ArrowRight: 1, PageDown: 1, " ": 1 };
const STEP_KEYS = { ArrowUp: -1, ArrowDown: 1 };

class Slides {
  /**
   * `owner.slides()` returns the slides, and `owner.ask` takes any requests. Optionally,
   * `owner.memory` holds the blocks' state, `owner.leave` gets the last slide shown, and
   * `owner.nextLesson` is offered on the last slide.
   */
  constructor(container, owner) {
    Object.assign(this, { container, owner, memory: owner.memory ?? {}, at: 0, part: 0 });
    this.title = h("h2");
    this.body = h("div.slide.compare.blocks");
    this.frame = h("div.slide-frame", this.body);
    this.foot = h("div.slide-foot");
    this.dialog = h("dialog.slides.panel", { "aria-label": "Presentation", tabIndex: -1 }, this.title, this.frame, this.foot);
    this.dialog.onkeydown = (event) => this.press(event);
    this.dialog.onmousemove = () => this.dialog.classList.add("uses-pointer");
    this.dialog.onclose = () => {
      this.dialog.remove();
      owner.leave?.(this.slide);
      container.querySelector('[data-control="present"]')?.focus();
    };
    this.body.onclick = this.body.oninput = () => this.fit();
    this.body.addEventListener("toggle", () => this.fit(), true);
    this.body.addEventListener("focusin", ({ target }) => this.showPart(this.partOf(target)));
    new ResizeObserver(() => this.isOpen && this.draw({ isNew: true })).observe(this.dialog);
  }

  get isOpen() {
    return this.dialog.open;
  }

  get slide() {
    return this.list[this.at];
  }

  /** Returns the Present button. It opens at the first slide that `isFirst` accepts. */
  button(isFirst = () => true) {
    const open = () => {
      this.list = this.owner.slides().flatMap(withDetailsApart);
      this.body.replaceChildren(); // or the last slide shown would take the focus
      this.container.append(this.dialog);
      this.dialog.showModal();
      this.go(Math.max(0, this.list.findIndex(isFirst)));
    };
    return button("present", "Present", open, { title: "Show this as slides, in large type" });
  }

  /** Takes the owner's slides again, after its data has changed. */
  update() {
    if (!this.isOpen) return;
    const { source, title } = this.slide;
    const index = this.at - this.list.findIndex((each) => each.source === source);
    this.list = this.owner.slides().flatMap(withDetailsApart);
    // Another word can have fewer slides than the last one.
    const own = [...this.list.keys()].filter((at) => this.list[at].source === source);
    this.at = own[index] ?? own.at(-1) ?? this.list.length - 1;
    if (this.slide.step?.[0] === this.askedStep) this.askedStep = null;
    this.askedWord = null;
    this.draw({ isNew: !this.slide.step || this.slide.title !== title });
  }

  /** Starts on other slides, with nothing remembered of the last ones. */
  restart() {
    this.memory = {};
    if (!this.isOpen) return;
    this.list = this.owner.slides().flatMap(withDetailsApart);
    this.go(0);
  }

  get offersNextLesson() {
    return Boolean(this.owner.nextLesson) && this.at === this.list.length - 1;
  }

  askForNextLesson() {
    this.owner.ask({ lesson: this.owner.nextLesson });
  }

  go(at, part = 0) {
    Object.assign(this, { at, part, askedStep: null });
    this.draw({ isNew: true });
    this.dialog.focus();
  }

  move(by) {
    if (this.part + by >= 0 && this.part + by < this.parts) this.showPart(this.part + by);
    else if (this.list[this.at + by]) this.go(this.at + by, by < 0 ? Infinity : 0);
    else this.dialog.focus(); // so that Enter does not press the same button again
  }

  /** Returns the button of the slide's own stepper, if it has one. */
  stepButton(by) {
    const buttons = this.body.querySelectorAll(`[data-control="merge-${by < 0 ? "back" : "next"}"]`);
    return [...buttons].find((each) => each.checkVisibility());
  }

  step(by) {
    const { step, words } = this.slide;
    if (step) {
      const wanted = (this.askedStep ?? step[0]) + by;
      if (wanted >= 0 && wanted <= step[1]) this.owner.ask({ step: (this.askedStep = wanted) });
      return;
    }
    if (words && !this.stepButton(by) && !this.slide.isDetail) this.goToWork();
    // What follows a line of changing length stays where it is.
    for (const line of this.body.querySelectorAll(".work > :is(.symbols, .sentence)")) {
      line.style.minHeight = `${line.offsetHeight}px`;
    }
    this.stepButton(by)?.click();
  }

  chooseWord(by) {
    const { words } = this.slide;
    const word = words && neighbouringWord(words, this.askedWord ?? words.work, by);
    if (!word) return;
    this.askedWord = { piece: word.piece, subject: word };
    this.owner.ask({ pin: word.span[0], piece: word.piece });
  }

  goToWork() {
    const at = this.list.findIndex((each, index) => index >= this.at && each.isDetail && each.words);
    if (at >= 0) this.go(at);
  }

  press(event) {
    event.stopPropagation();
    this.dialog.classList.remove("uses-pointer");
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const { key, shiftKey, target } = event;
    if (key === " " && target.matches("button, summary")) return; // it presses that control
    if (shiftKey && /^Arrow(Left|Right)$/.test(key)) this.chooseWord(SLIDE_KEYS[key]);
    else if (key in SLIDE_KEYS) this.move(SLIDE_KEYS[key]);
    else if (key in STEP_KEYS) this.step(STEP_KEYS[key]);
    else if (key === "Home") this.go(0);
    else if (key === "End") this.go(this.list.length - 1, Infinity);
    else if (key === "Enter" && target === this.dialog && this.offersNextLesson) this.askForNextLesson();
    else return;
    event.preventDefault();
  }

  draw({ isNew }) {
    const ask = (request) => {
      this.owner.ask(request);
      if ("pin" in request) this.goToWork();
    };
    const standard = STANDARD_ZOOM * Math.min(innerWidth / SCREEN.width, innerHeight / SCREEN.height);
    this.dialog.style.setProperty("--zoom", Math.max(1, standard));
    if (isNew) this.enlargement = Infinity;
    this.title.textContent = this.slide.title;
    redraw(this.body, drawBlocks(this.slide, ask, this.memory));
    this.fit();
    if (!this.dialog.matches(":focus-within")) this.dialog.focus();
  }

  /** Enlarges the slide as far as it fits whole. While it is stepped through, it never grows. */
  fit() {
    for (const head of this.body.querySelectorAll(".repeated")) head.remove();
    this.frame.style.maxHeight = "";
    const room = this.frame.clientHeight;
    const fitsAt = (enlargement) => {
      this.body.style.setProperty("--enlargement", (this.enlargement = enlargement));
      return this.body.getBoundingClientRect().height <= room && !isTooWide(this.body);
    };
    if (![...ENLARGEMENTS, 1].filter((each) => each <= this.enlargement).some(fitsAt)) {
      this.body.querySelector(".brief")?.remove(); // the previous slide has it
      this.body.querySelectorAll(".scrolls > .grid").forEach(wrapGrid);
    }
    this.cuts = splitIntoParts(this.body, room);
    this.showPart(this.part);
  }

  get parts() {
    return this.cuts.length - 1;
  }

  partOf(element) {
    const y = element.getBoundingClientRect().top - this.body.getBoundingClientRect().top;
    return this.cuts.findLastIndex((cut) => cut <= y + SLACK_PIXELS);
  }

  showPart(part) {
    const { parts, slide, cuts } = this;
    this.part = Math.max(0, Math.min(part, parts - 1));
    this.frame.style.maxHeight = `${cuts[this.part + 1] - cuts[this.part]}px`;
    this.frame.scrollTop = cuts[this.part];
    const keys = (name, noun, [back, next], act) => h(".keys",
      button(`${name}-before`, back, () => act(-1), { "aria-label": `Previous ${noun}` }),
      button(`${name}-after`, next, () => act(1), { "aria-label": `Next ${noun}` }), noun);
    redraw(this.foot,
      h(".place", { role: "status" }, `${this.at + 1} / ${this.list.length}`, parts > 1 && `, part ${this.part + 1} of ${parts}`),
      slide.words && keys("word", "word", ["Shift ←", "Shift →"], (by) => this.chooseWord(by)),
      (slide.step || this.stepButton(1)) && keys("step", slide.step ? slide.step_name : "step", "↑↓", (by) => this.step(by)),
      keys("slide", "slide", "←→", (by) => this.move(by)),
      this.offersNextLesson && button("next-lesson", "Enter for the next lesson", () => this.askForNextLesson()),
      button("leave", "Esc to leave", () => this.dialog.close()));
  }
}
