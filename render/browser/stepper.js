// The controls that step through merges, Viterbi's search or a turn's tokens.
import "./lanes.js";

/**
 * Draws back and next buttons round a slider from 0 to `last`, with the three `labels`. `show`
 * draws a step and returns its name. `memory.round` keeps the step across redraws.
 */
function drawStepper(memory, last, first, labels, show) {
  const position = h(".position");
  const slider = h("input", {
    type: "range", min: 0, max: last, "aria-label": labels[1], "data-control": "merges",
    oninput: () => go(slider.valueAsNumber),
  });
  function draw(wanted) {
    slider.value = Math.max(0, Math.min(wanted, last));
    position.textContent = show(slider.valueAsNumber);
    return slider.valueAsNumber;
  }
  const go = (wanted) => (memory.round = draw(wanted));
  draw(memory.round ?? first);
  const controls = h("div.controls",
    button("merge-back", "‹", () => go(slider.valueAsNumber - 1), { "aria-label": labels[0] }),
    slider,
    button("merge-next", "›", () => go(slider.valueAsNumber + 1), { "aria-label": labels[2] }),
    position);
  return { controls, go };
}
