// Helpers shared by the scripts that draw a trace. They are joined into one module, in the order
// given in ui/assets.py. Users' text only ever enters the page as a text node.

const STAND_IN = "\u0001";

/** h("p.note.small", {title: "…", onclick}, "text", child, [more, children]) */
function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "span");
  element.classList.add(...classes.filter(Boolean));
  for (const part of parts.flat(Infinity)) {
    if (part instanceof Node || typeof part === "string") element.append(part);
    else if (part) setProperties(element, part);
  }
  return element;
}

function setProperties(element, properties) {
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") element.setAttribute(name, value);
    else if (name === "style") Object.assign(element.style, value);
    else element[name] = value;
  }
}

/** A label's stand-ins, such as the · for a space, are dimmed to tell them from the real thing. */
function labelNodes(label) {
  return label.split(STAND_IN).map((part, at) => (at % 2 ? h(".stand-in", part) : part));
}

function button(name, text, onclick, properties = {}) {
  return h("button", { type: "button", "data-control": name, onclick, ...properties }, text);
}

function number(value) {
  return value.toLocaleString("en-US");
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
 * Makes a container's children stand for `items`. `update` gets each item with the child that is
 * likeliest to fit it, or none, and returns that child or a new one.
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

/** Runs at once the updates of what is on the screen, and the others just after it is painted. */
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
