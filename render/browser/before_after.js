// Draws the output of two versions of a file (see render/diagnose/before_after.py).
import "./lanes.js";
import "./styles/diagnose.css";

function labelled(name, ...parts) {
  return h("div.labelled", h(".label", name), h("div.content", parts));
}

function drawBeforeAfter({ sides, is_same }) {
  const shown = is_same ? sides.slice(-1) : sides;
  return shown.map((side) => labelled(
    side.name,
    h("div.outcome", { "data-side": side.name },
      side.tokens && drawLane(side.tokens),
      h(side.fails ? ".failing" : ".aside",
        side.caption, is_same && sides.length > 1 && !side.fails && `, the same as ${sides[0].name.toLowerCase()}`)),
    side.decoded && h("div.decoded", drawLane({ ...side.decoded, name: "decodes to" })),
  ));
}

/** Returns the root element of a Diagnose component, where tokens have tooltips. */
function rootOf(parentElement, name) {
  const root = parentElement.querySelector(".panel") ?? h(`div.panel.${name}`);
  root.onmouseover = ({ target }) => {
    const chip = target.closest(".linked");
    if (chip) chip.title = chip.source.note ?? "";
  };
  if (!root.isConnected) parentElement.append(root);
  return root;
}
