// A textarea that reports as you type, which Streamlit's own cannot.
import "../typing.js";
import "../styles/editor.css";

const DEBOUNCE_MILLISECONDS = 120;
const RESEND_MILLISECONDS = 3000; // what is sent while the connection is down is lost
const MAX_GROWING_CHARACTERS = 5000;
const MAX_BYTES = 8 * 2 ** 20; // all editors are sent together, and Streamlit hangs up at 25 MB
const editorExtensions = {}; // by name; a component that imports this one adds them

function report(area) {
  area.timer = clearTimeout(area.timer);
  if (!area.isConnected || area.isAnswered) return;
  const isTooLong = area.value.length > MAX_BYTES / 6 && new Blob([JSON.stringify(area.value)]).size > MAX_BYTES;
  area.nextSibling.textContent = isTooLong ? "This is over 8 MB, which is too much for this box. Upload it as a file." : "";
  if (isTooLong) return;
  area.isSent = true;
  area.send({ text: area.value, revision: area.revision, time: Date.now() });
  area.timer = setTimeout(report, RESEND_MILLISECONDS, area);
}

function createEditor(parentElement) {
  const area = document.createElement("textarea");
  Object.assign(area, { spellcheck: false, autocomplete: "off", dir: "auto", rows: 1 });
  area.oninput = () => {
    clearTimeout(area.timer);
    Object.assign(area, { isAnswered: false, isSent: false, timer: setTimeout(report, DEBOUNCE_MILLISECONDS, area) });
    area.classList.toggle("long", area.value.length > MAX_GROWING_CHARACTERS);
    typing.typed(area);
  };
  area.onblur = () => area.isSent || report(area);
  parentElement.append(area, Object.assign(document.createElement("p"), { role: "alert" }));
  parentElement.host?.classList.add("editor");
  return area;
}

export default function mount({ parentElement, data, setStateValue }) {
  const area = parentElement.querySelector("textarea") ?? createEditor(parentElement);
  Object.assign(area, { key: data.key, session: data.session, placeholder: data.placeholder, ariaLabel: data.label });
  area.send = (edit) => setStateValue("edit", edit);
  area.classList.add(data.style);
  area.onkeydown = (event) => !(data.style === "line" && event.key === "Enter" && !event.isComposing);
  // Python's echo of an edit is always behind the keyboard, so only a new revision is written.
  if (area.revision !== data.revision) {
    const leftOver = typing.leftOver(data.key, data.session);
    Object.assign(area, { revision: data.revision, value: leftOver ?? data.text, isAnswered: true });
    area.classList.toggle("long", area.value.length > MAX_GROWING_CHARACTERS);
    area.nextSibling.textContent = "";
    typing.editors.add(area);
    if (leftOver !== undefined && leftOver !== data.text) area.oninput();
  } else if (!area.isAnswered && area.isSent && data.text === area.value) {
    area.isAnswered = true;
    typing.answered();
  }
  editorExtensions[data.extension?.name]?.(area, data.extension);
}
