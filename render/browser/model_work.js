// Inside the model: the panels for BPE, WordPiece, Unigram and a plain lookup.
import "./viterbi.js";
import "./shared_state.js";
import "./styles/model_work.css";

const MAX_OTHER_PAIRS = 4;

/** Draws the model panel. `memory` keeps the selected merge or path across redraws. */
function drawWork(work, memory) {
  const identity = JSON.stringify([work.model, work.subject, work.rounds?.length, work.opens_at]);
  if (memory.identity !== identity) {
    Object.assign(memory, { identity, round: memory.opensAt ?? null, opensAt: null, path: 0 });
  }
  const draw = { BPE: drawMerging, WordPiece: drawSearches, Unigram: drawLattice }[work.model];
  const tokens = work.tokens.map(inlineToken);
  return h(
    "div.work",
    { tabIndex: -1 },
    h(
      "div.work-title",
      h("strong", work.is_excerpt ? "Inside the model, on this part" : "Inside the model"),
      inlineToken(work.subject),
      h(".aside", "→"),
      tokens.length ? tokens : h(".aside", "no token"),
      h(".aside.hint", "Click another pre-token to open it"),
    ),
    draw ? draw(work, memory) : h("p.verdict", work.verdict),
  );
}

function placed(element, node, row, rows = 1) {
  setColumns(element, node);
  element.style.gridRow = `${row} / span ${rows}`;
  return element;
}

function setColumns(element, { first, stop }) {
  element.place = { first, stop };
  element.style.gridColumn = `${first + 1} / ${stop + 1}`;
}

/** Outlines the pre-token that the model panel is open on, or underlines the tokens of an excerpt. */
function markOpenWord(root, work, groups = '[data-kind="model"] .group') {
  for (const group of root.querySelectorAll(groups)) {
    group.classList.toggle("pinned", Boolean(work) && group.group.piece === work.piece && !work.is_excerpt);
  }
  const lanes = root.querySelector('[data-kind="model"] .lanes');
  if (lanes) markOverlapping(lanes, work?.is_excerpt && work.subject.span, "excerpted");
}

function drawMerging(work, memory) {
  const last = work.rounds.length - 1;
  const firstMerge = work.rounds[0].nodes.length;
  const chip = (node) => inlineToken(work.nodes[node].cell);
  const [symbols, sentence] = [h("div.symbols"), h("p.sentence")];

  const depth = Math.max(0, ...work.nodes.map((node) => node.level)) + 1;
  const branches = work.nodes.map((node) => {
    const box = drawToken(node.cell, node.rank === undefined ? "" : `rank ${number(node.rank)}`);
    return placed(box, node, node.level + 1, (node.until ?? depth) - node.level);
  });

  const merges = work.rounds.slice(0, last).map((round, at) => {
    const [left, right] = round.nodes.slice(round.winner, round.winner + 2);
    const rank = h(".aside", `rank ${number(round.ranks[round.winner])}`);
    const parts = [h(".aside.ordinal", `${at + 1}`), chip(left), "+", chip(right), rank];
    return button(`merge-${at}`, parts, () => go(at), { className: "listed" });
  });

  function show(at) {
    const round = work.rounds[at];
    redraw(symbols, round.nodes.map((node, index) => [chip(node), drawRank(round, index)]));
    redraw(sentence, at === last ? work.verdict : describeRound(round, chip));
    branches.forEach((box, node) => {
      box.classList.toggle("later", node >= firstMerge + at);
      box.classList.toggle("next", node === firstMerge + at);
    });
    merges.forEach((item, index) => item.classList.toggle("current", index === at));
    const item = merges[Math.min(at, last - 1)];
    const list = item?.parentElement;
    const below = list && item.offsetTop + item.offsetHeight - list.clientHeight;
    if (list) list.scrollTop = Math.min(Math.max(list.scrollTop, below), item.offsetTop);
    return `${at} of ${last} merge${last === 1 ? "" : "s"} done`;
  }
  const { controls, go } = drawStepper(memory, last, work.opens_at ?? 0, ["Undo a merge", "Merges done", "Next merge"], show);

  const dropped = work.dropped.length > 0 && [
    h("p.sentence", "Dropped before merging, which makes their neighbours adjacent: ",
      work.dropped.map(inlineToken)),
  ];
  if (last === 0) return [dropped, symbols, sentence];
  const tree = h("div.scrolls", h("div.grid.tree", branches));
  const list = h("div.list", merges, button("merge-end", work.verdict, () => go(last), {
    className: "listed aside",
  }));
  return [dropped, controls, symbols, sentence,
    h("div.columns", titled("Merges, in order", list), titled("Merge tree", tree))];
}

function drawRank(round, index) {
  const rank = round.ranks[index];
  if (rank === undefined) return null;
  if (rank === null) return h(".rank.none", { title: "This pair is not in the merge list" }, "×");
  return h(`.rank.${index === round.winner ? "winner" : ""}`, { title: "Rank" }, number(rank));
}

function describeRound(round, chip) {
  const pair = (index) => [chip(round.nodes[index]), "+", chip(round.nodes[index + 1])];
  const rank = round.ranks[round.winner];
  const candidates = round.ranks
    .map((other, index) => ({ rank: other, index }))
    .filter((other) => other.rank !== null)
    .sort((a, b) => a.rank - b.rank)
    .filter((other, at, all) => other.rank !== rank && other.rank !== all[at - 1]?.rank); // a rank is one pair
  const places = round.ranks.filter((other) => other === rank).length;
  const which = round.ranks.indexOf(rank) === round.winner ? "the leftmost" : "one";
  const opening = ["Next, ", pair(round.winner), ` at rank ${number(rank)}`, places > 1 && `, in ${which} of its ${places} places`];
  if (!candidates.length) return [opening, ": the only pair that can merge."];
  const named = candidates.slice(0, MAX_OTHER_PAIRS).map((candidate, at) => {
    const why = candidate.rank < rank ? ", skipped by dropout" : "";
    return [at ? ", " : "", pair(candidate.index), ` (${number(candidate.rank)}${why})`];
  });
  const more = candidates.length > MAX_OTHER_PAIRS ? ` and ${candidates.length - MAX_OTHER_PAIRS} more` : "";
  return [opening, ". It beats ", named, `${more}.`];
}

function drawSearches(work) {
  const searches = work.searches.map((attempts, at) => {
    const isDeadEnd = work.dead_end && at === work.searches.length - 1;
    const outcome = isDeadEnd ? h(".outcome.bad", "no match") : h(".outcome", "match");
    return h("div.search", h(".aside.ordinal", `${at + 1}`), h("div", attempts.map(inlineToken), outcome));
  });
  return [searches, h("p.verdict", work.verdict)];
}

function drawLattice(work, memory) {
  const letters = work.characters.map((cell, at) =>
    placed(drawCharacter(cell), { first: at, stop: at + 1 }, 1));
  const edges = work.edges.map((edge) => placed(drawToken(edge.cell), edge, edge.level + 2));
  const paths = work.paths.map((path, at) => {
    const behind = at ? `${(work.paths[0].score - path.score).toFixed(2)} behind` : "best";
    const parts = [
      h(".score", signed(path.score)),
      h(".path", path.edges.map((edge) => inlineToken(work.edges[edge].cell))),
      h(".aside", behind),
    ];
    return button(`path-${at}`, parts, () => show(at), { className: "listed" });
  });

  function mark(classOf) {
    edges.forEach((edge, at) => ["chosen", "next", "later"].forEach((name) => edge.classList.toggle(name, classOf(at) === name)));
  }
  function show(wanted) {
    memory.path = Math.min(wanted, paths.length - 1);
    mark((edge) => work.paths[memory.path].edges.includes(edge) && "chosen");
    paths.forEach((item, at) => item.classList.toggle("current", at === memory.path));
  }
  const viterbi = drawViterbi(work, memory, (classOf) => (classOf ? mark(classOf) : show(memory.path)));

  const lattice = h("div.scrolls", h("div.grid.lattice", letters, edges));
  return [
    h("div.columns", titled("Matching entries and their scores", lattice),
      titled("Best path and runners-up", h("div.list", paths))),
    h("p.verdict", work.verdict),
    viterbi,
  ];
}

function titled(title, content) {
  return h("div", h("h4", title), content);
}

/** Inside a panel the arrows move its stepper, and Escape goes back to the tokens. */
function pressInWork(work, event) {
  if (event.key === "Escape") return announce("leave-work");
  const name = { ArrowLeft: "merge-back", ArrowRight: "merge-next" }[event.key];
  if (!name || event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input")) return;
  event.preventDefault();
  work.querySelector(`[data-control="${name}"]`)?.click();
}
