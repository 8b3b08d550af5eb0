// The automated check of accessibility.
import axe from "axe-core";

/** The faults of accessibility. Axe cannot judge text over the bars of shares, so a cell takes its bar's colour. */
export async function violations(page) {
  if (await page.evaluate(() => !window.axe)) await page.addScriptTag({ content: axe.source });
  await page.evaluate(() => {
    for (const meter of document.querySelectorAll(".meter")) {
      meter.parentElement.style.background = getComputedStyle(meter).backgroundColor;
      meter.remove();
    }
  });
  const found = await page.evaluate(() =>
    window.axe.run({ resultTypes: ["violations"] }).then((all) => all.violations),
  );
  return found.flatMap(({ id, nodes }) =>
    nodes.map(({ target, failureSummary }) => `${id} ${target}: ${failureSummary}`),
  );
}
