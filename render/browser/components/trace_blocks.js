import "../trace_blocks.js";
import "../blocks_mount.js";
