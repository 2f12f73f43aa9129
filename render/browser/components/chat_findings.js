import "../chat_findings.js";
import "../unpack.js";

function mount({ parentElement, data }) {
  drawChatFindings((parentElement.list ??= parentElement.appendChild(h("div"))), data.findings);
}
