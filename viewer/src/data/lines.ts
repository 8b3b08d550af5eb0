/** Costs by source line. */
import { entry, markOutermost, subtreeSums } from "./arrays";
import { isScriptFrame } from "./profile";
import { Selection } from "./selection";
import { Tallies } from "./tallies";

export interface LineCost {
  file: string;
  line: number;
  self: number;
  /** With what is called from the line, each stack counted once. */
  total: number;
  symbols: Set<number>;
}

export interface FileCosts {
  file: string;
  self: number;
  lines: Map<number, LineCost>;
}

function selfByStack(tallies: Tallies[], stackCount: number): Float64Array {
  const own = new Float64Array(stackCount);
  for (const { series, stack, self } of tallies) {
    if (!series.run.isBaseline) stack.forEach((id, i) => (own[id] += self[i]));
  }
  return own;
}

/** The files that have cost on known lines, the costliest first. Of a diff, the profile after the change. */
export function lineCosts({ profile, paths }: Selection, tallies: Tallies[]): FileCosts[] {
  const { frames, stacks } = profile;
  const own = selfByStack(tallies, stacks.parent.length);
  // Plumbing has no part in what a script's frame below it spent, so for it the tree is cut at those.
  const isScript = (stack: number) => isScriptFrame(frames.traits[stacks.frame[stack]]);
  const trees = [stacks.parent, stacks.parent.map((parent, stack) => (isScript(stack) ? 0 : parent))];
  const totals = trees.map((parent) => subtreeSums(parent, own));
  const totalOf = (stack: number) => totals[paths.isBypassed[stack]][stack];
  const files = new Map<string, Map<number, number>>();
  const costs: LineCost[] = [{ file: "", line: 0, self: 0, total: 0, symbols: new Set() }];
  const costOfStack = stacks.frame.map((frame, stack) => {
    const [file, line] = [frames.file[frame], frames.line[frame]];
    if (!paths.shown[stack] || !line || !totalOf(stack) || !file) return 0;
    const lines = entry(files, file, () => new Map<number, number>());
    const id = entry(lines, line, () => costs.push({ file, line, self: 0, total: 0, symbols: new Set() }) - 1);
    costs[id].symbols.add(frames.symbol[frame]);
    return id;
  });
  const outermost = trees.map((parent) => markOutermost(parent, costOfStack, costs.length));
  const innermostShown = new Int32Array(own.length);
  for (let stack = 1; stack < own.length; stack++) {
    innermostShown[stack] = paths.shown[stack] ? stack : innermostShown[stacks.parent[stack]];
    costs[costOfStack[innermostShown[stack]]].self += own[stack];
    if (outermost[paths.isBypassed[stack]][stack]) costs[costOfStack[stack]].total += totalOf(stack);
  }
  return Array.from(files, ([file, ids]) => {
    const lines = new Map(Array.from(ids, ([line, id]) => [line, costs[id]]));
    return { file, lines, self: [...lines.values()].reduce((sum, { self }) => sum + self, 0) };
  }).sort((a, b) => b.self - a.self);
}

/** The lines of all files, those with the most self cost first. */
export function hottestLines(files: FileCosts[]): LineCost[] {
  return files.flatMap(({ lines }) => [...lines.values()]).sort((a, b) => b.self - a.self || b.total - a.total);
}

/** The line through which most of a function's cost goes, if it has any. */
export function costliestLineOf(lines: LineCost[], symbol: number): LineCost | undefined {
  return lines.filter(({ symbols }) => symbols.has(symbol)).sort((a, b) => b.total - a.total)[0];
}
