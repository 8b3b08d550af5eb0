// Seeded profiles for the viewer's tests.
import { scratch } from "./harness.js";

function randomBelow(seed) {
  return (limit) => (seed = (seed * 48271) % 0x7fffffff) % limit;
}

const FRAMES = [
  "1000 parse+0x1 (/bin/app)",
  "2000 walk+0x1 (/bin/app)",
  "3000 hash+0x1 (inlined)",
  "4000 emit+0x1 (/bin/app)",
  "5000 malloc+0x1 (/lib/libc.so.6)",
];

/** Three threads in perf script's text, with recursion, inlined and kernel frames, and two metrics. */
export function sampled() {
  const random = randomBelow(7);
  const samples = Array.from({ length: 900 }, (_, i) => {
    const thread = random(3);
    const kernel = random(5) ? [] : ["ffffffff81000000 page_fault+0x1 ([kernel.kallsyms])"];
    const frames = [
      ...kernel,
      ...Array.from({ length: 1 + random(6) }, () => FRAMES[random(FRAMES.length)]),
      "900 main+0x1 (/bin/app)",
    ];
    const event = random(4) ? `${900000 + random(200000)} cpu-clock` : `${1 + random(9)} page-faults`;
    return `worker${thread} 10/${11 + thread} ${(5 + i / 1000).toFixed(6)}: ${event}:\n${frames.map((frame) => `\t${frame}\n`).join("")}`;
  });
  return scratch("sampled.txt", samples.join("\n") + "\n");
}

/** Four threads. In each, run() calls step() 192 times, and each of those calls a few others. */
export function traced() {
  const random = randomBelow(11);
  const events = [];
  for (let tid = 1; tid <= 4; tid++) {
    let ts = tid * 50;
    const call = (name, inner) => {
      events.push({ ph: "B", name, ts, pid: 1, tid });
      ts += 1 + random(40);
      inner();
      events.push({ ph: "E", name, ts: (ts += 1 + random(40)), pid: 1, tid });
    };
    const work = (depth) => {
      for (let n = random(depth); n > 0; n--) call(["walk", "emit", "parse"][random(3)], () => work(depth - 1));
    };
    call("run", () => {
      for (let i = 0; i < 192; i++) call("step", () => work(4));
    });
  }
  return scratch("traced.json", JSON.stringify(events));
}

/** One sample in perf script's text. The frames are names, outermost first. */
export function scriptSample(thread, seconds, event, frames) {
  const chain = frames.map((name) => `\t1000 ${name}+0x1 (/bin/app)\n`).reverse();
  return `${thread} ${seconds.toFixed(6)}: ${event}:\n${chain.join("")}\n`;
}

/** Forty threads that run all the time. The higher its number, the more a thread costs. */
export function fortyThreads() {
  const samples = [];
  for (let tick = 0; tick < 20; tick++) {
    for (let n = 0; n < 40; n++) {
      const thread = `${n < 20 ? "worker" : "io-pool-shard"}${n} 4000000/${4000100 + n}`;
      samples.push(scriptSample(thread, 1 + tick / 100, `${100 + n} cycles`, ["main", "serve_one_client_connection"]));
    }
  }
  return scratch("forty.txt", samples.join(""));
}

/** Two source files, with a function that has a file but no lines. The hottest line is in the cooler file. */
export function withLines() {
  const [broad, sharp] = ["broad.c", "sharp.c"].map((name) => scratch(name, "int x;\n".repeat(200)));
  const costs = `fl=${broad}\nfn=broad\n1 30\n2 30\n3 30\nfl=${sharp}\nfn=sharp\n150 50\nfl=bare.S\nfn=bare\n0 5\n`;
  return scratch("lines.callgrind", `# callgrind format\nevents: Ir\n${costs}`);
}
