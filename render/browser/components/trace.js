// Mounts the view in Streamlit, which calls this again on the same element when the data changes.
import "../trace.js";
import "../unpack.js";

function mount({ parentElement, data, setTriggerValue }) {
  parentElement.traceView ??= new TraceView(parentElement, viewState("pipeline", TraceView.newState()));
  parentElement.traceView.ask = (request) => setTriggerValue("request", { ...request, time: Date.now() });
  parentElement.traceView.show(data);
}
