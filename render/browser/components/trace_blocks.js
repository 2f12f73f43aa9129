import "../chat_blocks.js";
import "./blocks.js";
