// screenshot.js PAGE PNG: a picture of the flame graph, with the pointer on a frame.
import { pathToFileURL } from "node:url";
import { launch } from "../tests/browser.js";

const [file, picture] = process.argv.slice(2);
const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1280, height: 680 } });
await page.goto(pathToFileURL(file).href);
await page.locator(".chart canvas").hover({ position: { x: 190, y: 290 } });
await page.screenshot({ path: picture });
await browser.close();
