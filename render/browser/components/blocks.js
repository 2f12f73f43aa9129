import "../blocks.js";
import "../blocks_mount.js";
