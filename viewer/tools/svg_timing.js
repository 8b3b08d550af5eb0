// svg_timing.js ROUNDS FILE...: for each SVG, the milliseconds until it is painted and its script is ready.
import { pathToFileURL } from "node:url";
import { launch } from "../tests/browser.js";

const [rounds, ...files] = process.argv.slice(2);

async function untilReady() {
  const nextFrame = () => new Promise(requestAnimationFrame);
  const isCairns = document.getElementById("numbers");
  while (isCairns && !document.documentElement.classList.contains("live")) await nextFrame();
  await nextFrame();
  await nextFrame();
  return performance.now();
}

const browser = await launch();
const times = files.map(() => []);
for (let round = 0; round < Number(rounds); round++) {
  for (const [i, file] of files.entries()) {
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    await page.goto(pathToFileURL(file).href, { timeout: 0 });
    times[i].push(await page.evaluate(untilReady));
    await page.close();
  }
}
await browser.close();
console.log(JSON.stringify(times));
