// A template's numbered lines, which light up when the text that they wrote is pointed at.
import "./dom.js";
import "./shared_state.js";
import "./styles/trace.css";
import "./styles/chat_sources.css";

function drawTemplateLines(container, template, errorLine) {
  container.replaceChildren(...template.split(/\r\n?|\n/).map((text, at) =>
    h(`div.code-line.${at + 1 === errorLine ? "failed" : ""}`, text)));
}

/** Scrolls only `scroller`, and only if the element is out of its sight. */
function scrollWithin(scroller, element) {
  if (!element) return;
  const [outer, inner] = [scroller.getBoundingClientRect(), element.getBoundingClientRect()];
  if (inner.top < outer.top || inner.top + Math.min(inner.height, outer.height / 2) > outer.bottom) {
    scroller.scrollTop += (inner.top - outer.top - outer.height / 4) / (scroller.currentCSSZoom ?? 1);
  }
}

function followSources(scroller, container, side) {
  listen(scroller, "chat-source", (source) => {
    const lines = source?.side === side ? source.lines : [];
    [...container.children].forEach((element, at) => element.classList.toggle("lit", lines.includes(at + 1)));
    scrollWithin(scroller, container.querySelector(".lit"));
    if (lines.length && source.isAsked) scroller.scrollIntoView({ block: "nearest" });
  });
}
