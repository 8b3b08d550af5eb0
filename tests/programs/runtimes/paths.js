// Spends equal CPU time at the end of several kinds of call path, and prints each as V8's stack trace has it.
// Usage: paths.js SECONDS_EACH ADDON. See tests/e2e/tracebacks.py for the output.
const { readSync, writeSync } = require("fs");
const { Worker, isMainThread } = require("worker_threads");
const addon = require(process.argv[3]);

let seconds = 0;
let sink = 0;
let garbage;

Error.stackTraceLimit = Infinity;
Error.prepareStackTrace = (_, sites) => sites;

function print(sites) {
	const own = sites.filter((site) => site.getLineNumber() !== null && !site.isAsync());
	const path = own.map((site) => [site.getFunctionName() ?? "(anonymous)", site.getLineNumber()]);
	writeSync(1, JSON.stringify([Date.now() / 1e3, path.slice(1).reverse()]) + "\n");
}

function mix(value) {
	for (let i = 0; i < 200; i++) value = (Math.imul(value, 31) + (value >>> 7) + i) | 0; // the hot line
	return value;
}

function spin() {
	if (seconds) print(new Error().stack);
	for (const end = addon.threadSeconds() + seconds; addon.threadSeconds() < end; ) {
		for (let round = 0; round < 100; round++) sink = mix(sink);
		garbage = new Array(5000); // so that the collector moves the closures that are on the stack
	}
	return garbage;
}

function down(depth) {
	if (depth) down(depth - 1);
	else spin();
}

class Parser {
	constructor() {
		spin();
	}

	get größe() {
		return spin();
	}
}

function* produce() {
	yield spin();
}

function fromNative() {
	spin();
}

function takePaths() {
	down(3);
	down(200);
	new Parser().größe;
	produce().next();
	[1].forEach(function each() {
		spin();
	});
	addon.callBack(fromNative);
}

async function later() {
	await null;
	spin();
}

function main() {
	for (let i = 0; i < 300; i++) takePaths(); // to have the paths compiled
	seconds = Number(process.argv[2]);
	takePaths();
	later().then(() => new Worker(__filename, { argv: process.argv.slice(2) }));
}

if (isMainThread) {
	main();
} else {
	seconds = Number(process.argv[2]);
	down(1);
	print([]);
	readSync(0, Buffer.alloc(1));
}
