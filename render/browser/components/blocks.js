import "../blocks.js";
