// Waits with interpreted, optimized and inlined frames on its stack. See tests/tools/memory_image.c.
const { readSync, writeSync } = require("fs");

function wait() {
	writeSync(1, "\n");
	readSync(0, Buffer.alloc(1));
}

const inner = (action) => action();
const outer = (action) => inner(action);

for (const start = Date.now(); Date.now() - start < 100; ) outer(Math.random);
[wait].forEach(outer);
