// Spends its time in three functions as 1 : 2 : 5, twenty calls deep.
function count(words) {
	const seen = new Set();
	for (let number = 0; number < words; number++) seen.add((number * 7919) % 100);
	return seen.size;
}

const light = () => count(10000);
const medium = () => count(20000);
const heavy = () => count(50000);
const down = (depth) => (depth ? down(depth - 1) : light() + medium() + heavy());

const start = performance.now();
for (let round = 0; round < 1500; round++) down(20);
console.log(`seconds ${((performance.now() - start) / 1000).toFixed(4)}`);
