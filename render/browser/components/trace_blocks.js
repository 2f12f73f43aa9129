import "../trace_blocks.js";
import "./blocks.js";
