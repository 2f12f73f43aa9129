// Shows a share link. Only the browser knows its own address, and the step that it is on.
import "../dom.js";
import "../styles/trace.css";
import "../styles/share.css";
import "../unpack.js";

function shareLink({ route, query, has_step }) {
  const link = new URL(route, location.href);
  link.search = query;
  const state = has_step ? window.tokenloupeTraceState : undefined;
  if (state?.stepId) link.searchParams.set("step", state.stepId);
  if (state?.work.round) link.searchParams.set("merge", state.work.round);
  return link.href;
}

function mount({ parentElement, data }) {
  const root = (parentElement.share ??= parentElement.appendChild(h("div.panel.share")));
  const field = h("input", { readOnly: true, value: shareLink(data), "aria-label": "Link" });
  field.onfocus = () => ((field.value = shareLink(data)), field.select());
  const copy = button("copy", "Copy", async () => {
    field.focus();
    // The Clipboard API is unavailable without HTTPS.
    const isCopied = await navigator.clipboard?.writeText(field.value).then(() => true, () => false);
    copy.textContent = isCopied || document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  });
  redraw(root, field, copy);
}
