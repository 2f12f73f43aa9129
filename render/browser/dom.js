// DOM helpers shared by all components (see render/assets.py for how scripts are joined).
// Users' text only ever enters the page as a text node.

const STAND_IN = "\u0001";

/** h("p.note.small", {title: "…", onclick}, "text", child, [more, children]) */
function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "span");
  element.classList.add(...classes.filter(Boolean));
  for (const part of parts.flat(Infinity)) {
    if (part instanceof Node || typeof part === "string") element.append(part);
    else for (const [name, value] of Object.entries(part || {})) {
      if (name.includes("-") || name === "role") element.setAttribute(name, value);
      else if (name === "style") Object.assign(element.style, value);
      // A handler that returned false would cancel its event, such as a typed key.
      else element[name] = name.startsWith("on") && value ? (event) => void value(event) : value;
    }
  }
  return element;
}

/** Turns a label into nodes. Substitutes, such as the · for a space, are dimmed. */
function labelNodes(label) {
  return label.split(STAND_IN).map((part, at) => (at % 2 ? h(".stand-in", part) : part));
}

function button(name, text, onclick, properties = {}) {
  return h("button", { type: "button", "data-control": name, onclick, ...properties }, text);
}

function number(value) {
  return value.toLocaleString("en-US");
}

function drawFigures(figures) {
  return figures.map(([value, name, mark = ""]) => h(`.figure.${mark}`, h("strong", value), ` ${name}`));
}

function sideLetter(at) {
  return h(`.side-letter.side-${"AB"[at]}`, "AB"[at]);
}

/** Returns the first, previous, next and last buttons. `go` gets a position in the wanted page. */
function pagerButtons(noun, { start, end, total }, go) {
  return [
    ["first", "«", "First", 0, start === 0],
    ["previous", "‹", "Previous", start - 1, start === 0],
    ["following", "›", "Next", end, end === total],
    ["last", "»", "Last", total, end === total],
  ].map(([name, text, which, position, isDisabled]) => button(name, text, () => isDisabled || go(position),
    { "aria-label": `${which} ${noun}`, title: `${which} ${noun}`, "aria-disabled": isDisabled }));
}

/** Makes the buttons in `container` one stop for Tab. The arrows, Home and End move among them. */
function withArrowKeys(container) {
  const buttons = [...container.querySelectorAll("button")];
  const stopAt = (chosen) => buttons.forEach((each) => (each.tabIndex = each === chosen ? 0 : -1));
  stopAt(buttons.find((each) => each.ariaPressed === "true") ?? buttons[0]);
  container.addEventListener("focusin", ({ target }) => buttons.includes(target) && stopAt(target));
  container.addEventListener("keydown", (event) => {
    const at = buttons.indexOf(event.target);
    const find = {
      ArrowLeft: () => buttons[at - 1],
      ArrowRight: () => buttons[at + 1],
      ArrowUp: () => nearestOnNextLine(buttons[at], buttons.slice(0, at).reverse()),
      ArrowDown: () => nearestOnNextLine(buttons[at], buttons.slice(at + 1)),
      Home: () => buttons[0],
      End: () => buttons.at(-1),
    }[event.key];
    if (at < 0 || !find || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    find()?.focus();
  });
  return container;
}

/** Finds the first line of `others` that is not `element`'s, and returns the nearest on it. */
function nearestOnNextLine(element, others) {
  const centre = (each) => {
    const { x, y, width, height } = each.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2, height };
  };
  const sharesLine = (a, b) => Math.abs(centre(a).y - centre(b).y) < centre(a).height / 2;
  const distance = (each) => Math.abs(centre(each).x - centre(element).x);
  const first = others.find((each) => !sharesLine(element, each));
  return first && others.filter((each) => sharesLine(first, each)).sort((a, b) => distance(a) - distance(b))[0];
}

/** Redraws a container, and gives the focus back to the control that had it. */
function redraw(container, ...children) {
  keepingFocus(container, () => container.replaceChildren(...children.flat(Infinity).filter(Boolean)));
}

function keepingFocus(container, change) {
  const focused = container.getRootNode().activeElement;
  const name = container.contains(focused) && focused.dataset.control;
  change();
  if (name) container.querySelector(`[data-control="${name}"]`)?.focus({ preventScroll: true });
}

/**
 * Updates a container's children to match `items`. `update` gets each item and the child most
 * likely to match it, or null, and returns that child or a new one.
 */
function reconcile(container, items, looksAlike, update) {
  const old = [...container.children];
  const most = Math.min(old.length, items.length);
  let tail = 0;
  while (tail < most && looksAlike(old.at(-1 - tail), items.at(-1 - tail))) tail++;
  const [oldMiddle, newMiddle] = [old.length - tail, items.length - tail];
  for (const gone of old.slice(newMiddle, oldMiddle)) gone.remove();
  items.forEach((item, at) => {
    const child = at >= newMiddle ? old[at - newMiddle + oldMiddle] : at < oldMiddle ? old[at] : null;
    const fresh = update(child, item);
    if (!child) container.insertBefore(fresh, old[oldMiddle] ?? null);
    else if (fresh !== child) child.replaceWith(fresh);
  });
}

/** Runs the updates of visible elements now, and the rest after the next paint. */
function visibleFirst(owner, updates, then) {
  const isSeen = ([element]) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top < innerHeight && bottom > 0;
  };
  const later = (owner.later = updates.filter((each) => !isSeen(each)));
  const run = (some) => (some.forEach(([, update]) => update()), then());
  run(updates.filter((each) => !later.includes(each)));
  if (later.length) requestAnimationFrame(() => setTimeout(() => owner.later === later && run(later), 10));
}
