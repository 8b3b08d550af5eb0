// Prints one measurement for bench/bench_viewer.py, in seconds:
//   timing.js open PAGE             from navigation to the first picture
//   timing.js speedscope FILE       from choosing the file in a loaded speedscope to its first picture
//   timing.js zoom PAGE VIEW TIMES  the mean frame, while the wheel magnifies the view that many times
import { pathToFileURL } from "node:url";
import { SPEEDSCOPE, launch } from "../tests/browser.js";

/** In the page: the time at which a frame has been shown with that many such elements in it. */
function whenPictured([selector, count]) {
  return new Promise(function look(done) {
    const isThere = document.querySelectorAll(selector).length >= count;
    requestAnimationFrame(() => (isThere ? done(performance.now()) : look(done)));
  });
}

/** In the page. Reading a pixel back makes the browser finish its painting within the time. */
async function meanZoomFrame(times) {
  const FRAMES = 60;
  const WHEEL_PIXELS_TO_DOUBLE = 250;
  const canvas = document.querySelector(".chart canvas");
  const turn = { deltaY: (-WHEEL_PIXELS_TO_DOUBLE * Math.log2(times)) / FRAMES, clientX: innerWidth * 0.4 };
  let spent = 0;
  for (let frame = 0; frame < FRAMES; frame++) {
    requestAnimationFrame(() => (spent -= performance.now()));
    canvas.dispatchEvent(new WheelEvent("wheel", turn));
    await new Promise(requestAnimationFrame);
    canvas.getContext("2d").getImageData(0, 0, 1, 1);
    spent += performance.now();
  }
  return spent / FRAMES;
}

const measurements = {
  async open(page, file, view = "flame") {
    await page.goto(`${pathToFileURL(file)}#view=${view}`, { waitUntil: "commit" });
    return page.evaluate(whenPictured, [".chart canvas", 1]);
  },
  async speedscope(page, file) {
    await page.goto(SPEEDSCOPE);
    await page.evaluate(() => addEventListener("change", () => (window.chosenAt ??= performance.now()), true));
    await page.setInputFiles("input[type=file]", file);
    // Its one WebGL canvas is there from the start; a chart adds those for its labels.
    const shownAt = await page.evaluate(whenPictured, ["canvas", 2]);
    return shownAt - (await page.evaluate(() => window.chosenAt));
  },
  async zoom(page, file, view, times) {
    await measurements.open(page, file, view);
    return page.evaluate(meanZoomFrame, Number(times));
  },
};

const [name, ...words] = process.argv.slice(2);
const browser = await launch("--enable-unsafe-swiftshader");
const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
page.setDefaultTimeout(0);
console.log((await measurements[name](page, ...words)) / 1000);
await browser.close();
