// Mounts the view in Streamlit, which calls this again on the same element when the data changes.

export default function mount({ parentElement, data, setTriggerValue }) {
  parentElement.traceView ??= new TraceView(parentElement);
  parentElement.traceView.ask = (request) => setTriggerValue("request", request);
  parentElement.traceView.show(data);
}
