// Arranges blocks for slides: what gets a slide of its own, and what wraps instead of scrolling.
import "./trace_blocks.js";

// The slides of a model panel, as the part that slides.css shows and its title.
const WORK_PARTS = {
  BPE: { merges: "Merges" },
  WordPiece: { searches: "Longest match first" },
  Unigram: { entries: "Matching entries", viterbi: "Viterbi", paths: "Best paths" },
};

Object.assign(BLOCKS, {
  choices: (block) => h("ol.answers", block.choices.map((choice) => h("li", choice))),

  workPart({ key, work, part, stored }, ask, memory) {
    const state = (memory[key] ??= { openConfigs: {}, work: {} });
    // Only Viterbi's own slide starts before the result is known.
    const panel = part === "viterbi" ? drawWork({ ...work, opens_at: 0 }, (state.viterbi ??= {}))
      : drawWork(work, work.model === "Unigram" ? {} : state.work);
    return h(`div.part-${part}.${stored ? "shows-stored" : ""}`, panel);
  },

  tokenTable: (block) => h("div.token-table", drawTable(block.table)),
});

/** Returns the slide without its model panels and token tables, and then slides for those. */
function withDetailsApart(slide, source) {
  const details = [];
  const blocks = slide.blocks.map((block) => {
    if (block.kind !== "stages") return block;
    const add = (name, content, words) => details.push({
      ...slide, step: null, title: `${block.detailTitle ?? slide.title}: ${name}`, blocks: [content], words, isDetail: true,
    });
    for (const row of block.rows) {
      for (const [part, name] of Object.entries(row.work ? WORK_PARTS[row.work.model] ?? { lookup: "Lookup" } : {})) {
        add(name, { ...block, kind: "workPart", work: row.work, part }, row);
      }
      if (row.table?.rows.length) add("Token table", { kind: "tokenTable", table: row.table });
    }
    const openWork = block.rows.find((row) => row.work)?.work;
    const rows = block.rows.map((row) => ({ ...row, work: null, table: null, config: null }));
    return { ...block, openWork, opensWords: block.opensWords || Boolean(openWork), rows };
  });
  const words = details.find((each) => each.words)?.words;
  return [{ ...slide, blocks, words }, ...details].map((each) => ({ ...each, source }));
}

/** Finds the pre-token after (1) or before (-1) the open one, or the next excerpt of a long one. */
function neighbouringWord(row, open, by) {
  const tokens = row.lanes.flatMap((lane) => lane.groups)
    .flatMap(({ piece, cells }) => cells.map(({ span }) => ({ piece, span })));
  const [start, end] = open.subject.span;
  const isBeyond = ({ piece, span }) => (piece === open.piece
    ? open.is_excerpt && (by > 0 ? span[0] >= end : span[0] < start)
    : (piece - open.piece) * by > 0);
  return by > 0 ? tokens.find(isBeyond) : tokens.findLast(isBeyond);
}

function isTooWide(body) {
  const letters = body.querySelector(".positions");
  return letters?.lastChild.offsetTop > letters?.firstChild.offsetTop ||
    [...body.querySelectorAll(".scrolls, .table")].some((box) => box.scrollWidth > box.clientWidth + 1);
}

/** Breaks a merge tree or a lattice that is too wide into bands, where the fewest nodes cross. */
function wrapGrid(grid) {
  const room = grid.parentElement.clientWidth;
  const nodes = [...grid.children];
  const columns = Math.max(0, ...nodes.map(({ place }) => place.stop));
  if (grid.offsetWidth <= room || columns < 2) return;
  const most = Math.max(1, Math.floor((columns * room) / grid.offsetWidth));
  const crossing = (cut) => nodes.filter(({ place }) => place.first < cut && cut < place.stop).length;
  let cut = most;
  for (let other = most; other > most / 2; other--) if (crossing(other) < crossing(cut)) cut = other;
  const rest = grid.cloneNode();
  for (const node of nodes) {
    const { first, stop } = node.place;
    const moves = first + stop > 2 * cut;
    if (first < cut && cut < stop) node.classList.add(moves ? "starts-before" : "ends-after");
    setColumns(node, moves ? { first: Math.max(0, first - cut), stop: stop - cut } : { first, stop: Math.min(stop, cut) });
    if (moves) rest.append(node);
  }
  grid.after(rest);
  [grid, rest].forEach(wrapGrid);
}
