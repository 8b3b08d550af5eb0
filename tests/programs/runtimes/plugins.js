// Makes a function under one name after another, and has each run and collected. So each is likely to get the
// addresses of the one before. It needs --expose-gc. See tests/e2e/plugins.py for its input.
const { readSync, writeSync } = require("fs");

let plugin;

function cpuSeconds() {
	const { user, system } = process.cpuUsage();
	return (user + system) / 1e6;
}

function spin(seconds) {
	let value = 1;
	for (const end = cpuSeconds() + seconds; cpuSeconds() < end; )
		for (let i = 0; i < 20000; i++) value = (value * 31 + i) | 0;
	return value;
}

function load(number) {
	plugin = (0, eval)(`(function Plugin${number}(spin, seconds) { return seconds && spin(seconds) + 1; })`);
	for (let i = 0; i < (number > 3 ? 30000 : 0); i++) plugin(spin, 0); // the first three stay in the lowest tier
}

function drop() {
	plugin = null;
	for (let i = 0; i < 3; i++) globalThis.gc();
}

for (const order = Buffer.alloc(1); readSync(0, order); writeSync(1, "\n")) {
	if (order.toString() === "r") plugin(spin, 0.02);
	else if (order.toString() === "d") drop();
	else load(Number(order.toString()));
}
