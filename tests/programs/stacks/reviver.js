// JavaScript calls V8's native JSON parser, which calls JavaScript back.
function hotReviver(key, value) {
  let sum = 0;
  for (let i = 0; i < 200000; i++) sum = (sum * 31 + i) | 0;
  return sum === 1 ? key : value;
}

function parseMany() {
  while (process.cpuUsage().user < 400000) JSON.parse("[1, 2, 3, 4]", hotReviver);
}

parseMany();
