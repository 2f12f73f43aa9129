// Mounts a conversation in an exported file.
import "../chat.js";
import "../chat_findings.js";
import "../styles/export.css";

const exported = JSON.parse(document.getElementById("trace").textContent);
const main = document.querySelector("main");
new ChatView(main).show(exported.chat);
drawChatFindings(main.appendChild(h("div")), exported.findings);
