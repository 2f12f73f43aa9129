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
  const focused = container.getRootNode().activeElement;
  const name = container.contains(focused) && focused.dataset.control;
  container.replaceChildren(...children.flat(Infinity).filter(Boolean));
  if (name) container.querySelector(`[data-control="${name}"]`)?.focus({ preventScroll: true });
}
