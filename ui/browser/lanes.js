// Cells, groups and lanes (see ui/view/cells.py), and the hover that links them.

/** Hover and clicks read `source` off the element under the pointer. */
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

/** The same chip without its second line, to stand in a sentence. */
function inlineToken(cell) {
  return drawToken(cell, "");
}

function drawGroup(group, style) {
  const cells = group.cells.map((cell) => {
    if (style === "tokens") return drawToken(cell);
    const endsWord = !group.span && /[·↵▁]/.test(cell.text);
    return [drawCharacter(cell), endsWord && h("wbr")];
  });
  const element = h(`.group.${group.boxed ? "boxed" : ""}.${group.mark ?? ""}`, cells);
  element.group = group;
  if (group.span) element.classList.add("whole");
  return element;
}

function drawLane(lane) {
  const groups = lane.groups.map((group) => drawGroup(group, lane.style));
  const cells = h(
    `div.cells.${lane.style}`,
    groups.length ? groups : h(".aside", "Nothing here"),
    lane.cut_short && h(".aside", " … and more than can be drawn"),
  );
  return h("div.lane", lane.name && h(".lane-name", lane.name), cells);
}

/** What the pointer is on: a cell, or the short piece that the cell is part of. */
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
  for (const element of root.querySelectorAll(".linked")) {
    element.classList.toggle(className, Boolean(span) && overlaps(span, element.source.span));
  }
}
