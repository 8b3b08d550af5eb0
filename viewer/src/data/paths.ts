/**
 * Paths are the profile's stacks after the page's filters, made of functions and no longer of lines.
 * The rules are those of src/analysis/view/filter_stacks.c.
 */
import { INLINED, KIND_MASK, MARKER, Profile } from "./profile";

/** Functions go by name, as on the command line. A stack must have every function of `focus`. */
export interface StackFilters {
  focus: readonly string[];
  ignore: readonly string[];
  hide: readonly string[];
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

function markNamed({ symbols }: Profile, names: readonly string[]): Uint8Array {
  return Uint8Array.from(symbols, ({ name }) => Number(names.includes(name)));
}

/** For each stack, whether one of its frames has a marked symbol. */
function markStacksThrough(parent: Int32Array, symbolOfStack: Int32Array, marked: Uint8Array): Uint8Array {
  const through = new Uint8Array(parent.length);
  for (let i = 1; i < parent.length; i++) through[i] = through[parent[i]] | marked[symbolOfStack[i]];
  return through;
}

function markKept(profile: Profile, symbolOfStack: Int32Array, { focus, ignore }: StackFilters): Uint8Array {
  const { parent, dropped } = profile.stacks;
  const kept = dropped.map((isDropped) => isDropped ^ 1);
  const require = (names: readonly string[], wanted: number) =>
    markStacksThrough(parent, symbolOfStack, markNamed(profile, names)).forEach(
      (through, stack) => (kept[stack] &= Number(through === wanted)),
    );
  for (const name of focus) require([name], 1);
  if (ignore.length) require(ignore, 0);
  return kept;
}

export function filterStacks(profile: Profile, filters: StackFilters): Paths {
  const { stacks, frames } = profile;
  const count = stacks.parent.length;
  const folds = filters.foldRecursion || profile.about.foldsRecursion;
  const hidden = markNamed(profile, filters.hide);
  const table = new PathTable(count);
  const ofStack = new Int32Array(count);
  const symbolOfStack = new Int32Array(count);
  const shown = new Uint8Array(count);
  for (let i = 1; i < count; i++) {
    const parent = stacks.parent[i];
    const outer = (ofStack[i] = ofStack[parent]);
    const symbol = frames.symbol[stacks.frame[i]];
    const traits = frames.traits[stacks.frame[i]];
    if (!symbol || (filters.noInline && traits & INLINED)) continue;
    symbolOfStack[i] = symbol;
    const saysTruncated = !parent && (traits & KIND_MASK) === MARKER;
    if (hidden[symbol] && !saysTruncated) continue;
    shown[i] = 1;
    if (!folds || symbol !== table.symbol[outer]) ofStack[i] = table.add(outer, symbol, traits);
  }
  const used = (column: Int32Array) => column.subarray(0, table.length);
  return {
    parent: used(table.parent),
    symbol: used(table.symbol),
    depth: used(table.depth),
    traits: table.traits,
    ofStack,
    kept: markKept(profile, symbolOfStack, filters),
    shown,
  };
}
