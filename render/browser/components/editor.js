// A textarea that reports as you type, which Streamlit's own cannot.
import "../styles/editor.css";

const DEBOUNCE_MILLISECONDS = 120;

function createEditor(parentElement) {
  const area = document.createElement("textarea");
  Object.assign(area, { spellcheck: false, autocomplete: "off", dir: "auto", rows: 1 });
  const report = () => {
    if (!area.timer) return;
    area.timer = clearTimeout(area.timer);
    area.send({ text: area.value, revision: area.revision });
  };
  area.oninput = () => {
    clearTimeout(area.timer);
    area.timer = setTimeout(report, DEBOUNCE_MILLISECONDS);
  };
  area.onblur = report;
  parentElement.append(area);
  return area;
}

export default function mount({ parentElement, data, setStateValue }) {
  const area = parentElement.querySelector("textarea") ?? createEditor(parentElement);
  area.send = (edit) => setStateValue("edit", edit);
  area.classList.toggle("code", data.is_code);
  area.classList.toggle("line", data.is_line);
  area.onkeydown = (event) => !(data.is_line && event.key === "Enter" && !event.isComposing);
  if (data.lines > 2) area.style.height ||= `calc(${data.lines}lh + 1.2rem)`;
  area.placeholder = data.placeholder;
  area.setAttribute("aria-label", data.label);
  // Python's echo lags behind typing, so the text is written only on a new revision.
  if (area.revision !== data.revision) {
    area.timer = clearTimeout(area.timer);
    Object.assign(area, { revision: data.revision, value: data.text });
  }
}
