// Spins in generated code.
function hotLoop(count) {
	let sum = 0;
	for (let i = 0; i < count; i++) sum = (sum * 31 + i) | 0;
	return sum;
}

for (const start = Date.now(); Date.now() - start < 500; ) hotLoop(1000000);
