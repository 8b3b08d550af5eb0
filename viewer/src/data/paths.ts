/**
 * Paths are the profile's stacks after the page's filters, made of functions and no longer of lines.
 * The rules are those of src/analysis/view/filters/stacks.c and script_rules.h.
 */
import { INLINED, KERNEL, KIND_MASK, MARKER, PLUMBING, Profile, SCRIPT, isScriptFrame } from "./profile";

/** Functions go by name, as on the command line. A stack must have every function of `focus`. */
export interface StackFilters {
  focus: readonly string[];
  ignore: readonly string[];
  hide: readonly string[];
  /** A stack must go through one of `modules`, if there are any. */
  modules: readonly string[];
  hideModules: readonly string[];
  frames: "mixed" | "native" | "script";
  noKernel: boolean;
  noInline: boolean;
  foldRecursion: boolean;
}

export interface Paths {
  /** For each path. Path 0 is the empty one, and a parent comes before its children. */
  parent: Int32Array;
  symbol: Int32Array;
  depth: Int32Array;
  traits: Uint16Array;
  /** For each stack: its path, whether its cost counts, and whether its innermost frame is still there. */
  ofStack: Int32Array;
  kept: Uint8Array;
  shown: Uint8Array;
  /** For each stack: whether its innermost frame is left out of the stacks that go on into a script. */
  isBypassed: Uint8Array;
}

class PathTable {
  length = 1;
  readonly parent: Int32Array;
  readonly symbol: Int32Array;
  readonly depth: Int32Array;
  readonly traits: Uint16Array;
  private readonly slots: Int32Array;

  constructor(capacity: number) {
    this.parent = new Int32Array(capacity);
    this.symbol = new Int32Array(capacity);
    this.depth = new Int32Array(capacity);
    this.traits = new Uint16Array(capacity);
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2(capacity * 2)));
  }

  /** A path counts as inlined only if all the frames that it stands for are. */
  add(parent: number, symbol: number, traits: number): number {
    const mask = this.slots.length - 1;
    const hash = Math.imul(parent ^ Math.imul(symbol, 0x85ebca6b), 0x9e3779b1);
    let at = (hash ^ (hash >>> 15)) & mask;
    for (let id; (id = this.slots[at]); at = (at + 1) & mask) {
      if (this.parent[id] !== parent || this.symbol[id] !== symbol) continue;
      this.traits[id] &= traits | ~INLINED;
      return id;
    }
    const id = (this.slots[at] = this.length++);
    this.parent[id] = parent;
    this.symbol[id] = symbol;
    this.depth[id] = this.depth[parent] + 1;
    this.traits[id] = traits;
    return id;
  }
}

function markSymbols({ symbols }: Profile, field: "name" | "module", wanted: readonly string[]): Uint8Array {
  return Uint8Array.from(symbols, (symbol) => Number(wanted.includes(symbol[field])));
}

/** For each stack, whether one of its frames has a marked symbol. */
function markStacksThrough(parent: Int32Array, symbolOfStack: Int32Array, marked: Uint8Array): Uint8Array {
  const through = new Uint8Array(parent.length);
  for (let i = 1; i < parent.length; i++) through[i] = through[parent[i]] | marked[symbolOfStack[i]];
  return through;
}

function markKept(profile: Profile, { focus, ignore, modules, noInline }: StackFilters): Uint8Array {
  const { stacks, frames } = profile;
  const symbolOfStack = stacks.frame.map((frame) =>
    noInline && frames.traits[frame] & INLINED ? 0 : frames.symbol[frame],
  );
  const kept = stacks.dropped.map((isDropped) => isDropped ^ 1);
  const demand = (marked: Uint8Array, wanted: number) =>
    markStacksThrough(stacks.parent, symbolOfStack, marked).forEach(
      (through, stack) => (kept[stack] &= Number(through === wanted)),
    );
  for (const name of focus) demand(markSymbols(profile, "name", [name]), 1);
  if (modules.length) demand(markSymbols(profile, "module", modules), 1);
  if (ignore.length) demand(markSymbols(profile, "name", ignore), 0);
  return kept;
}

function isLeftOut(traits: number, { frames, noKernel, noInline }: StackFilters): boolean {
  const kind = traits & KIND_MASK;
  if ((noInline && traits & INLINED) || (noKernel && kind === KERNEL)) return true;
  return frames === "script" ? !isScriptFrame(traits) && kind !== MARKER : frames === "native" && kind === SCRIPT;
}

function markShown(profile: Profile, filters: StackFilters): Uint8Array {
  const { stacks, frames } = profile;
  const [byName, byModule] = [
    markSymbols(profile, "name", filters.hide),
    markSymbols(profile, "module", filters.hideModules),
  ];
  const isShown = frames.symbol.map((symbol, frame) =>
    Number(symbol > 0 && !byName[symbol] && !byModule[symbol] && !isLeftOut(frames.traits[frame], filters)),
  );
  const saysTruncated = (frame: number, stack: number) =>
    !stacks.parent[stack] && frames.symbol[frame] > 0 && (frames.traits[frame] & KIND_MASK) === MARKER;
  return Uint8Array.from(stacks.frame, (frame, stack) => isShown[frame] || Number(saysTruncated(frame, stack)));
}

export function hasScripts({ frames }: Profile): boolean {
  return frames.traits.some((traits) => (traits & KIND_MASK) === SCRIPT);
}

export function filterStacks(profile: Profile, filters: StackFilters): Paths {
  const { stacks, frames } = profile;
  const count = stacks.parent.length;
  const folds = filters.foldRecursion || profile.about.foldsRecursion;
  const mixes = filters.frames === "mixed" && hasScripts(profile);
  const shown = markShown(profile, filters);
  const table = new PathTable(mixes ? 2 * count : count);
  const extend = (outer: number, stack: number) => {
    const symbol = frames.symbol[stacks.frame[stack]];
    const isAdded = shown[stack] && !(folds && symbol === table.symbol[outer]);
    return isAdded ? table.add(outer, symbol, frames.traits[stacks.frame[stack]]) : outer;
  };
  const ofStack = new Int32Array(count);
  const isBypassed = new Uint8Array(count);
  // For each stack: the path that a script's frame would go on from, and whether it has had one.
  const [bypass, isInScript] = [new Int32Array(count), new Uint8Array(count)];
  for (let i = 1; i < count; i++) {
    const parent = stacks.parent[i];
    const traits = frames.traits[stacks.frame[i]];
    const isScript = mixes && isScriptFrame(traits);
    ofStack[i] = extend(isScript ? bypass[parent] : ofStack[parent], i);
    if (!mixes) continue;
    isInScript[i] = isInScript[parent] | Number(isScript);
    isBypassed[i] = Number((traits & PLUMBING) > 0 && (isInScript[parent] > 0 || traits !== PLUMBING));
    bypass[i] = isBypassed[i]
      ? bypass[parent]
      : isInScript[parent] && !isScript
        ? extend(bypass[parent], i)
        : ofStack[i];
  }
  const used = (column: Int32Array) => column.subarray(0, table.length);
  return {
    parent: used(table.parent),
    symbol: used(table.symbol),
    depth: used(table.depth),
    traits: table.traits,
    ofStack,
    kept: markKept(profile, filters),
    shown,
    isBypassed,
  };
}

/** For each stack, whether it has a function of this name. */
export function markStacksWith(profile: Profile, name: string): Uint8Array {
  const { stacks, frames } = profile;
  const symbols = stacks.frame.map((frame) => frames.symbol[frame]);
  return markStacksThrough(stacks.parent, symbols, markSymbols(profile, "name", [name]));
}
