// Draws the causes of a difference, and leaves them for the slides of side_by_side.js.
import "../blocks.js";
import "../shared_state.js";
import "../unpack.js";

function mount({ parentElement, data }) {
  const element = (parentElement.blocks ??= parentElement.appendChild(h("div.trace.compare.blocks")));
  redraw(element, drawBlocks(data));
  viewState("compare", {}).cause = { element, blocks: data.blocks };
  announce("cause");
}
