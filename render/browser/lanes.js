// Draws cells, groups and lanes (see render/cells.py), and links them on hover.
import "./dom.js";
import "./styles/trace.css";
import "./styles/lanes.css";

/** Attaches a cell to its element, for hover and click handlers to read. */
function linked(element, source) {
  element.source = source;
  element.classList.add("linked");
  return element;
}

function cellText(cell) {
  if (!cell.stored) return labelNodes(cell.text);
  return [h(".readable", labelNodes(cell.text)), h(".stored", labelNodes(cell.stored))];
}

function drawCharacter(cell) {
  return linked(h(`.character.${cell.mark ?? ""}`, cellText(cell)), cell);
}

function drawToken(cell, below = cell.below) {
  const chip = h(`.token.${cell.mark ?? ""}`, h("bdi", cellText(cell)), below && h("small", below));
  return linked(chip, cell);
}

/** Draws a token without its second line, for use in a sentence. */
function inlineToken(cell) {
  return drawToken(cell, "");
}

function drawCell(cell, group, style) {
  const element = style === "tokens" ? drawToken(cell) : drawCharacter(cell);
  if (style === "text" && !group.span && /[·↵▁]/.test(cell.text)) element.append(h("wbr"));
  return element;
}

function drawGroup(group, style) {
  const cells = group.cells.map((cell) => drawCell(cell, group, style));
  const element = h(`.group.${group.boxed ? "boxed" : ""}.${group.mark ?? ""}`, cells);
  element.group = group;
  if (group.span) element.classList.add("whole");
  return element;
}

function drawLane(lane) {
  const groups = lane.groups.map((group) => drawGroup(group, lane.style));
  const cells = h(
    `div.cells.${lane.style}`,
    groups.length ? groups : h(".aside", "Empty"),
    lane.cut_short && h(".aside", " … the rest is not shown"),
  );
  return Object.assign(h("div.lane", lane.name && h(".lane-name", lane.name), cells), { lane });
}

function cellsLookAlike(a, b) {
  return a.text === b.text && a.mark === b.mark && a.stored === b.stored && a.below === b.below;
}

function framesLookAlike(a, b) {
  return a.boxed === b.boxed && a.mark === b.mark && !a.span === !b.span;
}

/** Updates a lane in place: a keystroke changes only a few cells among thousands. */
function updateLane(element, lane) {
  const old = element.lane;
  const isComplete = (each) => each.groups.length && !each.cut_short;
  if (!isComplete(old) || !isComplete(lane) || old.style !== lane.style || old.name !== lane.name) return drawLane(lane);
  const looksAlike = ({ group: a }, b) => framesLookAlike(a, b) && a.cells.length === b.cells.length &&
    a.cells.every((cell, at) => cellsLookAlike(cell, b.cells[at]));
  reconcile(element.lastChild, lane.groups, looksAlike, (box, group) => {
    if (!box || !framesLookAlike(box.group, group)) return drawGroup(group, lane.style);
    const isSame = ({ source }, cell) => cellsLookAlike(source, cell);
    reconcile(box, group.cells, isSame, (chip, cell) =>
      (chip && isSame(chip, cell) ? Object.assign(chip, { source: cell }) : drawCell(cell, group, lane.style)));
    return Object.assign(box, { group });
  });
  return Object.assign(element, { lane });
}

/** Returns the hover target: a cell, or the short piece that contains it. */
function targetOf(element) {
  const cell = element.closest?.(".linked")?.source;
  const group = element.closest?.(".group")?.group;
  const span = group?.span ?? cell?.span;
  return span && { span, piece: group?.piece, note: group?.note ?? cell?.note ?? "" };
}

function overlaps([start, end], [otherStart, otherEnd]) {
  if (start === end) return otherStart === start && otherEnd === end;
  if (otherStart === otherEnd) return start <= otherStart && otherStart < end;
  return start < otherEnd && otherStart < end;
}

function markOverlapping(root, span, className) {
  for (const element of root.querySelectorAll(span ? ".linked" : `.${className}`)) {
    element.classList.toggle(className, Boolean(span) && overlaps(span, element.source.span));
  }
}
