// Inside the model: the panels for BPE, WordPiece, Unigram and a plain lookup.
import "./lanes.js";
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
  element.style.gridColumn = `${node.first + 1} / ${node.stop + 1}`;
  element.style.gridRow = `${row} / span ${rows}`;
  return element;
}

function drawMerging(work, memory) {
  const last = work.rounds.length - 1;
  const firstMerge = work.rounds[0].nodes.length;
  const chip = (node) => inlineToken(work.nodes[node].cell);
  const [position, symbols, sentence] = [h(".position"), h("div.symbols"), h("p.sentence")];
  const slider = h("input", {
    type: "range", min: 0, max: last, "aria-label": "Merges done", "data-control": "merges",
    oninput: () => show(Number(slider.value)),
  });

  const depth = Math.max(0, ...work.nodes.map((node) => node.level)) + 1;
  const branches = work.nodes.map((node) => {
    const box = drawToken(node.cell, node.rank === undefined ? "" : `rank ${number(node.rank)}`);
    return placed(box, node, node.level + 1, (node.until ?? depth) - node.level);
  });

  const merges = work.rounds.slice(0, last).map((round, at) => {
    const [left, right] = round.nodes.slice(round.winner, round.winner + 2);
    const rank = h(".aside", `rank ${number(round.ranks[round.winner])}`);
    const parts = [h(".aside.ordinal", `${at + 1}`), chip(left), "+", chip(right), rank];
    return button(`merge-${at}`, parts, () => show(at), { className: "listed" });
  });

  function show(wanted) {
    const at = (memory.round = Math.max(0, Math.min(wanted, last)));
    const round = work.rounds[at];
    slider.value = at;
    position.textContent = `${at} of ${last} merge${last === 1 ? "" : "s"} done`;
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
  }
  show(memory.round ?? work.opens_at ?? 0);

  const dropped = work.dropped.length > 0 && [
    h("p.sentence", "Dropped before merging, which makes their neighbours adjacent: ",
      work.dropped.map(inlineToken)),
  ];
  const controls = h(
    "div.controls",
    button("merge-back", "‹", () => show(memory.round - 1), { "aria-label": "Undo a merge" }),
    slider,
    button("merge-next", "›", () => show(memory.round + 1), { "aria-label": "Next merge" }),
    position,
  );
  if (last === 0) return [dropped, symbols, sentence];
  const tree = h("div.scrolls", h("div.grid.tree", branches));
  const list = h("div.list", merges, button("merge-end", work.verdict, () => show(last), {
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
    .filter((other) => other.rank !== null && other.index !== round.winner)
    .sort((a, b) => a.rank - b.rank);
  const opening = ["Next, ", pair(round.winner), ` at rank ${number(rank)}`];
  if (!candidates.length) return [opening, ": the only pair that can merge."];
  const named = candidates.slice(0, MAX_OTHER_PAIRS).map((candidate, at) => {
    const why = candidate.rank === rank ? ", further right" : candidate.rank < rank ? ", skipped by dropout" : "";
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
      h(".score", path.score.toFixed(2)),
      h(".path", path.edges.map((edge) => inlineToken(work.edges[edge].cell))),
      h(".aside", behind),
    ];
    return button(`path-${at}`, parts, () => show(at), { className: "listed" });
  });

  function show(wanted) {
    memory.path = Math.min(wanted, paths.length - 1);
    const chosen = new Set(work.paths[memory.path].edges);
    edges.forEach((edge, at) => edge.classList.toggle("chosen", chosen.has(at)));
    paths.forEach((item, at) => item.classList.toggle("current", at === memory.path));
  }
  show(memory.path);

  const lattice = h("div.scrolls", h("div.grid.lattice", letters, edges));
  return [
    h("div.columns", titled("Matching entries and their scores", lattice),
      titled("Best path and runners-up", h("div.list", paths))),
    h("p.verdict", work.verdict),
  ];
}

function titled(title, content) {
  return h("div", h("h4", title), content);
}

/** Inside a panel the arrows step through its merges, and Escape goes back to the tokens. */
function pressInWork(work, event) {
  if (event.key === "Escape") return announce("leave-work");
  const name = { ArrowLeft: "merge-back", ArrowRight: "merge-next" }[event.key];
  if (!name || event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input")) return;
  event.preventDefault();
  work.querySelector(`[data-control="${name}"]`)?.click();
}
