// Mounts the view in an exported file, which embeds all data since it has no server.
import "../trace.js";
import "../result.js";
import "../styles/export.css";

const exported = JSON.parse(document.getElementById("trace").textContent);
new ResultView(document.querySelector("main")).show(exported.result);
const traceView = new TraceView(document.querySelector("main"), TraceView.newState());
let shown = exported.windows[0];

function workAt({ pin, piece }) {
  const holds = ({ subject: { span } }) => span[0] <= pin && pin < Math.max(span[1], span[0] + 1);
  const ofPiece = shown.works.filter((work) => work.piece === piece);
  return ofPiece.find(holds) ?? shown.works.find(holds) ?? ofPiece[0];
}

traceView.ask = (request) => {
  if ("show" in request) {
    shown = exported.windows.find((each) => request.show < each.view.window.end) ?? exported.windows.at(-1);
  }
  const work = "pin" in request && workAt(request);
  shown.view.is_pinned = Boolean(work);
  if (work) shown.view.rows.find((row) => "work" in row).work = work;
  queueMicrotask(() => traceView.show(shown.view));
};
traceView.show(shown.view);
