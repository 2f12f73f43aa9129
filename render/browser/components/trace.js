// Mounts the view in Streamlit, which calls this again on the same element when the data changes.
import "../slides.js";
import "../unpack.js";

function mount({ parentElement, data, setTriggerValue }) {
  // The state is per tab, so that it survives a page switch or an input error.
  window.tokenloupeTraceState ??= TraceView.newState();
  parentElement.traceView ??= new TraceView(parentElement, window.tokenloupeTraceState);
  parentElement.traceView.ask = (request) => setTriggerValue("request", request);
  parentElement.traceView.show(data);
}
