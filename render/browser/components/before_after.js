import "../before_after.js";
import "../unpack.js";

function mount({ parentElement, data }) {
  redraw(rootOf(parentElement, "contrast"), drawBeforeAfter(data));
}
