import "../trace_blocks.js";
