// Draws the findings (see render/diagnose/report.py).
import "../before_after.js";
import "../unpack.js";

const GROUP_TITLES = { error: "Errors", yours: "On your text or edits", warning: "Warnings", note: "Notes" };

/** Builds a `details` element that keeps its open state across redraws. */
function persistentDetails(state, key, isOpen, summary, ...parts) {
  const details = h("details", { open: state[key] ?? isOpen }, summary, parts);
  summary.dataset.control = key;
  summary.onclick = () => { state[key] = !details.open; };
  return details;
}

function drawMembers(finding, state) {
  const rest = finding.count - finding.members.length;
  return persistentDetails(state, `members-${finding.key}`, false,
    h("summary.aside", `All ${number(finding.count)} locations`),
    h("div.members", { tabIndex: 0 },
      finding.members.map(([pointer, value]) => [h("bdi.place", pointer), h("bdi", value)]),
      rest > 0 && h(".aside", `and ${number(rest)} more`)));
}

function drawFinding(finding, state, send) {
  const action = (name, text, className = "") => button(`${name}-${finding.key}`, text, (event) => {
    if (name === "fix") event.target.textContent = "Applying…";
    send({ action: name, key: finding.key });
  }, { className });
  const { fix, excerpt } = finding;
  const lines = excerpt.map(([text, atFault]) => h(atFault ? "div.at-fault" : "div", text));
  const head = h("summary.head", h(".message", finding.message),
    h(".code", finding.code, finding.count > 1 && ` × ${number(finding.count)}`));
  const element = persistentDetails(state, finding.key, finding.severity !== "note", head,
    (finding.file || finding.pointer || finding.count > 1) && labelled("Where",
      h("div.with-action",
        h("div", h("bdi.place", `${finding.file} ${finding.pointer}`.trim()),
          lines.length > 0 && h("pre.config", { tabIndex: 0 }, lines),
          finding.count > 1 && drawMembers(finding, state)),
        finding.can_edit && action("edit", "Edit"))),
    finding.example && labelled("Example",
      h("div.with-action", drawLane(finding.example), finding.can_show && action("show", "Show me"))),
    fix && labelled("Fix",
      h("div.with-action",
        h("div", fix.words, fix.changes_ids && h("div.changes-ids",
          "This changes IDs. A model trained with this file expects the old ones.")),
        action("fix", "Apply fix", "primary"))),
    fix?.preview && drawBeforeAfter(fix.preview));
  element.classList.add("finding", finding.severity);
  element.dataset.code = finding.code;
  return element;
}

function mount({ parentElement, data, setTriggerValue }) {
  const state = (window.tokenloupeReportState ??= {});
  const send = (request) => setTriggerValue("request", { ...request, stamp: data.stamp });
  const groups = Object.entries(GROUP_TITLES).map(([group, title]) => {
    const findings = data.findings.filter((each) => each.group === group);
    return findings.length > 0 && h("section.severity", h("h3.stage", title),
      findings.map((each) => drawFinding(each, state, send)));
  });
  redraw(rootOf(parentElement, "report"),
    data.verdict && h("div.figures", h("strong.verdict", data.verdict), drawFigures(data.figures)),
    groups,
    data.left_out > 0 && h("p.aside", `And ${number(data.left_out)} more, which tokenloupe check lists.`));
}
