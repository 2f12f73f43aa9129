// The parts of the file, to choose one from. Streamlit's radio cannot tell two Replaces apart.
import "../before_after.js";
import "../unpack.js";

function mount({ parentElement, data, setTriggerValue }) {
  const choices = data.parts.map(([pointer, title, detail, depth], at) => button(
    `part-${at}`,
    [h("bdi", title), " ", h("bdi.aside", detail)],
    () => setTriggerValue("request", { pointer }),
    { "aria-pressed": pointer === data.chosen, style: { paddingLeft: `${0.6 + depth}rem` } },
  ));
  redraw(rootOf(parentElement, "parts"), choices);
}
