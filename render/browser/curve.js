// Draws a line chart (see render/training/curve.py). Its labels are HTML, so they never stretch.
import "./dom.js";
import "./styles/curve.css";

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function drawCurve({ x, y, lines, now }) {
  const percent = ({ ticks }, value) => (100 * (value - ticks[0])) / (ticks.at(-1) - ticks[0]);
  const drawLine = (points, at) => svg("svg", { class: `series-${at}`, viewBox: "0 0 100 100", preserveAspectRatio: "none" },
    svg("polyline", { points: points.map(([left, up]) => `${left},${100 - up}`).join(" ") }));
  const drawDot = ([left, up], style, name) => h(`.dot.${style}`, {
    title: `${name && `${name}. `}${x.title}: ${number(left)}. ${y.title}: ${number(up)}.`,
    style: { left: `${percent(x, left)}%`, bottom: `${percent(y, up)}%` },
  });
  const ends = lines.map(([name, points]) => `${name} from ${number(points[0][1])} to ${number(points.at(-1)[1])}`);
  return h("div.curve",
    h("div.curve-head", h("h3.title", y.title), lines.map(([name], at) => name && h(".key", drawLine([[0, 50], [100, 50]], at), name))),
    h("div.y-ticks", y.ticks.map((tick) => h("span", number(tick)))),
    h("div.plot", { role: "img", "aria-label": `${y.title}: ${ends.join(", ")}` },
      y.ticks.map((tick) => h(".rule", { style: { bottom: `${percent(y, tick)}%` } })),
      lines.map(([name, points], at) => [
        drawLine(points.map(([left, up]) => [percent(x, left), percent(y, up)]), at),
        name && points.map((point) => drawDot(point, `series-${at}`, name)),
      ]),
      now && drawDot(now, "now", "")),
    h("div.x-ticks", x.ticks.map((tick) => h("span", number(tick)))),
    h("div.x-title", x.title));
}
