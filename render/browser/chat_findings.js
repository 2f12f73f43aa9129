// The findings for a conversation. Each points at its line of the template.
import "./dom.js";
import "./shared_state.js";
import "./styles/trace.css";
import "./styles/side_letters.css";
import "./styles/chat_findings.css";

function drawChatFindings(container, findings) {
  publish(container, "chat-findings", findings);
  if (!container.className) {
    container.tabIndex = -1;
    listen(container, "chat-show-findings", () => (container.focus({ preventScroll: true }), container.scrollIntoView({ block: "center" })));
  }
  container.className = "panel chat-findings";
  redraw(container, findings.length ? findings.map(({ severity, code, message, line, side, letter }, at) =>
    h(`div.chat-finding.${severity}`, { "data-code": code }, letter && sideLetter(side), h("strong", severity),
      h(".words", message, " ", h(".aside", code)),
      line && button(`line-${at}`, `Line ${line}`, () => announce("chat-source", { side, lines: [line], paths: [], isAsked: true }))))
    : h(".aside", "No findings for this conversation."));
}
