export default function mount({ parentElement, data, setTriggerValue }) {
  const root = (parentElement.blocks ??= parentElement.appendChild(h("div.trace.compare.blocks")));
  root.ask = (request) => setTriggerValue("request", request);
  root.memory ??= {};
  // Left alone if nothing has changed, so that what the reader has unfolded stays so.
  const drawn = JSON.stringify(data);
  if (drawn === root.drawn) return;
  root.drawn = drawn;
  redraw(root, data.blocks.map((block) =>
    BLOCKS[block.kind](block, (request) => root.ask(request), root.memory)));
}
