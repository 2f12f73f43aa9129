import "../chat.js";
import "../unpack.js";

function mount({ parentElement, data, setTriggerValue }) {
  parentElement.ask = (place) => setTriggerValue("request", { ...place, time: Date.now() });
  (parentElement.view ??= new ChatView(parentElement, (place) => parentElement.ask(place))).show(data);
}
