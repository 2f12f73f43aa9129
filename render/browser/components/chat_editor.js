// The editors of the Chat page: the plain editor, extended.
import "./editor.js";
import "../turn_editor.js";

function showTitle(area, title) {
  if (!area.heading) area.getRootNode().prepend((area.heading = h("div.panel.source-title")));
  area.heading.textContent = title;
}

editorExtensions.turns = (area, { title }) => (showTitle(area, title), (area.turns ??= new TurnEditor(area)).show());

editorExtensions.json = (area, { title }) => (showTitle(area, title), area.classList.add("source-box"));

/** Draws the lines behind a transparent textarea, which cannot number or light its own. */
editorExtensions.template = (area, { side, error_line: errorLine, title }) => {
  showTitle(area, title);
  if (!area.lines) {
    area.lines = h("div.code-lines", { "aria-hidden": true });
    area.scroller = h("div.panel.source-box");
    area.before(area.scroller);
    area.scroller.append(h("div.stack", area.lines, area, area.nextSibling));
    area.addEventListener("input", () => drawTemplateLines(area.lines, (area.drawn = area.value), (area.errorLine = 0)));
    followSources(area.scroller, area.lines, side);
  }
  if (area.drawn === area.value && area.errorLine === errorLine) return;
  drawTemplateLines(area.lines, (area.drawn = area.value), (area.errorLine = errorLine));
  if (!area.matches(":focus")) scrollWithin(area.scroller, area.lines.querySelector(".failed"));
};
