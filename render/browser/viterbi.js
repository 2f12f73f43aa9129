// Unigram's stepper: Viterbi's search one position at a time, and then the walk back.
import "./stepper.js";

const MAX_TOKENS_BEFORE = 3; // of the path that a candidate extends

/** Draws the stepper. `mark` gets the class of each lattice edge at the step, or null at the end. */
function drawViterbi(work, memory, mark) {
  const { positions, edges } = work;
  const backwards = work.paths[0].edges.toReversed();
  const last = positions.length + backwards.length;
  const chip = (edge) => inlineToken(edges[edge].cell);
  const totalAt = (position) => (position ? positions[position - 1].total : 0);
  const [letters, sentence, list] = [h("div.positions"), h("p.sentence"), h("div.list")];

  function bestPathTo(position) {
    const path = [];
    for (let at = position; at > 0; at = edges[path[0]].first) path.unshift(positions[at - 1].winner);
    return path;
  }

  function drawCandidate([edge, total], winner) {
    const { first, score } = edges[edge];
    const before = bestPathTo(first);
    return h(`div.candidate.${edge === winner ? "current" : ""}`,
      h(".path", before.length > MAX_TOKENS_BEFORE && "…", h(".before", before.slice(-MAX_TOKENS_BEFORE).map(chip)), chip(edge)),
      h(".score", `${signed(totalAt(first))} ${score < 0 ? "−" : "+"} ${signed(Math.abs(score))} = `, h("strong", signed(total))),
      h(".aside", edge === winner ? "best" : ""));
  }

  function showSearch(at) {
    const { candidates = [], winner } = positions[at - 1] ?? {};
    const ties = candidates.filter(([, total]) => total === totalAt(at)).length > 1 ? " On a tie, the longer entry stays." : "";
    redraw(sentence, !at ? "Viterbi finds the best path to each position, from left to right. The empty start scores 0."
      : candidates.length === 1 ? "One entry ends here. Its score is added to the best path to its start."
        : `${candidates.length} entries end here. Each extends the best path to its start, and the highest sum is kept.${ties}`);
    redraw(list, candidates.map((each) => drawCandidate(each, winner)));
    mark((edge) => (edge === winner ? "chosen" : edges[edge].stop > at ? "later" : edges[edge].stop === at ? "next" : ""));
    return at ? `Position ${at} of ${positions.length}` : "Start";
  }

  function showWalk(taken) {
    const found = backwards.slice(0, taken).reverse();
    const isDone = taken === backwards.length;
    redraw(sentence, isDone ? ["The walk back reaches the start with ", chip(found[0]), ". Its entries are the best path."]
      : ["The best path to here ends with ", chip(found[0]), ", so go back to where that starts."]);
    redraw(list, h("div.candidate.current", h(".path", !isDone && "…", found.map(chip))));
    mark(isDone ? null : (edge) => (found.includes(edge) ? "chosen" : ""));
    return `Walk back: ${taken} of ${backwards.length}`;
  }

  const { controls } = drawStepper(memory, last, work.opens_at ?? last, ["Previous step", "Viterbi step", "Next step"], (at) => {
    const edge = at > positions.length ? edges[backwards[at - positions.length - 1]] : null;
    const isCurrent = (index) => (edge ? at < last && edge.first <= index && index < edge.stop : index === at - 1);
    redraw(letters, work.characters.map((cell, index) => {
      const mark = isCurrent(index) ? "newest" : index < at ? "" : "missed";
      return drawToken({ ...cell, mark }, index < at ? signed(positions[index].total) : "?");
    }));
    return edge ? showWalk(at - positions.length) : showSearch(at);
  });
  const element = h("div.viterbi", h("h4", "Viterbi: the best score up to each character"), controls, letters, sentence, list);
  element.style.setProperty("--most", Math.max(...positions.map((each) => each.candidates.length)));
  return element;
}

function signed(score) {
  return score.toFixed(2).replace("-", "−");
}
