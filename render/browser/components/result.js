import "../result.js";
import "../styles/side_letters.css";
import "../unpack.js";

function mount({ parentElement, data }) {
  (parentElement.view ??= new ResultView(parentElement)).show(data);
}
