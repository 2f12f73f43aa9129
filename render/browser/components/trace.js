// Mounts the view in Streamlit, which calls this again on the same element when the data changes.
import "../slides.js";
import "../unpack.js";

function mount({ parentElement, data, setTriggerValue }) {
  // The state is the tab's, so that it outlasts a page switch or an error in the input.
  window.tokenloupeTraceState ??= TraceView.newState();
  parentElement.traceView ??= new TraceView(parentElement, window.tokenloupeTraceState);
  parentElement.traceView.ask = (request) => setTriggerValue("request", request);
  parentElement.traceView.show(data);
}
