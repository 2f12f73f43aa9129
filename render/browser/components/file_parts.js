// A selectable list of the file's parts. Streamlit's radio cannot have two equal labels.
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
