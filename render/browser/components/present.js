// A Present button for the slides of render/slides.py.
import "../slides.js";
import "../chat_blocks.js";
import "../unpack.js";

function mount({ parentElement, data, setTriggerValue }) {
  const root = (parentElement.root ??= parentElement.appendChild(h("div.panel")));
  root.slides = () => data.slides;
  root.ask = (request) => setTriggerValue("request", { ...request, time: Date.now() });
  if (!root.presentation) root.append((root.presentation = new Slides(root, root)).button());
  const isAnotherLesson = root.nextLesson !== data.next_lesson;
  root.nextLesson = data.next_lesson;
  if (isAnotherLesson) root.presentation.restart();
  else root.presentation.update();
}
