import "./dom.js";
import "./styles/headline.css";

const SIGNS = { same: "=", slight: "≈", different: "≠", fails: "!" };

function drawHeadline(block) {
  return h(`div.headline.${block.tone}`, { role: "status" },
    h(".sign", { "aria-hidden": true }, SIGNS[block.tone]),
    h("div", h("strong", block.text), " ", h(".aside", block.aside)));
}
