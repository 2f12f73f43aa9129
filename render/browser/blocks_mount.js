import "./unpack.js";

function mount({ parentElement, data, setTriggerValue }) {
  const root = (parentElement.blocks ??= parentElement.appendChild(h("div.trace.compare.blocks")));
  root.ask = (request) => setTriggerValue("request", request);
  root.memory ??= {};
  redraw(root, data.blocks.map((block) =>
    BLOCKS[block.kind](block, (request) => root.ask(request), root.memory)));
}
