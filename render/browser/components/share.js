// Shows a share link. Only the browser knows its own address, and the step that it is on.
import "../dom.js";
import "../shared_state.js";
import "../styles/trace.css";
import "../styles/share.css";
import "../unpack.js";

/** Returns the step of the first list of merges on the page. */
function shownMerge() {
  const roots = [...document.querySelectorAll('[data-testid="stMain"] *')].map((element) => element.shadowRoot);
  return Number(roots.map((root) => root?.querySelector('[data-control="merges"]')).find(Boolean)?.value);
}

function shareLink({ route, query }) {
  const link = new URL(route, location.href);
  link.search = query;
  const state = viewState(route, {});
  const hasResult = route === "pipeline" || route === "compare";
  const options = {
    step: state.stepId,
    merge: route === "learn" ? shownMerge() : state.work?.round,
    stored: state.stored && 1,
    hide: state.hideUnchanged && 1,
    show: hasResult && viewState("result", {}).show,
  };
  for (const [name, value] of Object.entries(options)) if (value) link.searchParams.set(name, value);
  return link.href;
}

function mount({ parentElement, data }) {
  const root = (parentElement.share ??= parentElement.appendChild(h("div.panel.share")));
  const field = h("input", { readOnly: true, value: shareLink(data), "aria-label": "Link" });
  field.onfocus = () => ((field.value = shareLink(data)), field.select());
  const copy = button("copy", "Copy", () => copyText((field.value = shareLink(data)), copy));
  redraw(root, field, copy);
}
