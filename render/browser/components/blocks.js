import "../blocks.js";
import "../unpack.js";

function mount({ parentElement, data, setTriggerValue }) {
  const root = (parentElement.blocks ??= parentElement.appendChild(h("div.trace.compare.blocks")));
  redraw(root, drawBlocks(data, (request) => root.ask(request), (root.memory ??= {})));
  root.ask = (request) => setTriggerValue("request", request);
}
