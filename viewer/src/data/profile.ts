/** The model: what the page was written with. Nothing changes it once it is unpacked. */

export interface About {
  title: string;
  format: string;
  command: string;
  isDiff: boolean;
  /** How the page opens. */
  metric: number;
  counts: boolean;
  normalizes: boolean;
  perThread: boolean;
  /** What the command line applied, and the page cannot undo. */
  foldsRecursion: boolean;
  filters: string[];
  notices: string[];
}

export interface Metric {
  name: string;
  unit: string;
  kind: "sampled" | "counted" | "traced";
  /** Its samples stand for spans of time, which a range cuts. */
  hasWaits: boolean;
}

export interface Thread {
  id: number;
  name: string;
  /** "pid/tid", or just one where that says as much; empty if they are unknown. */
  ids: string;
  /** The name and the ids. */
  label: string;
}

/** A function. Symbol 0 stands for no function. */
export interface FunctionSymbol {
  name: string;
  module: string;
  file: string;
  line: number;
  /** The kind of its frames, plus INLINED if all of them are. */
  traits: number;
}

/** A frame's traits are one of these kinds, plus INLINED. */
export const KERNEL = 1;
export const JIT = 2;
export const MARKER = 3;
export const SCRIPT = 4;
export const KIND_MASK = 0xff;
export const INLINED = 0x100;

/** Frame 0 is one that the command line hid. */
export interface Frames {
  symbol: Int32Array;
  file: string[];
  line: Uint32Array;
  traits: Uint16Array;
}

/** A tree in flat arrays. Entry 0 is the root, and a parent comes before its children. */
export interface Stacks {
  parent: Int32Array;
  frame: Int32Array;
  /** 1 where the command line dropped what is spent with exactly this stack. */
  dropped: Uint8Array;
}

interface SeriesBase {
  thread: Thread;
  metric: number;
  /** Belongs to the "before" profile of a diff. */
  isBaseline: boolean;
  stack: Int32Array;
}

/** One thread's samples of one metric. Times are nanoseconds from the start of the profile, ascending. */
export interface SampleSeries extends SeriesBase {
  traced: false;
  time: Float64Array | null;
  weight: Float64Array;
  count: Float64Array;
}

/** One thread's calls, in order of entry. */
export interface CallSeries extends SeriesBase {
  traced: true;
  /** Of the entry. */
  time: Float64Array;
  duration: Float64Array;
  /** The call that it ran within, or -1. */
  caller: Int32Array;
  /** Not 0 where the call was left open, or the tracer lost events during it. */
  inexact: Uint8Array;
}

export type Series = SampleSeries | CallSeries;

/**
 * An exact figure from an input that has a call graph but no stacks: the cost of the calls from one symbol to
 * another or, with caller 0, the callee's total.
 */
export interface Edge {
  caller: number;
  callee: number;
  total: number;
  calls: number;
}

export interface Edges {
  metric: number;
  isBaseline: boolean;
  rows: Edge[];
}

export interface Source {
  file: string;
  lines: string[];
  /** Why the lines are missing or may be wrong; usually empty. */
  caution: string;
}

export interface Profile {
  about: About;
  metrics: Metric[];
  threads: Thread[];
  symbols: FunctionSymbol[];
  frames: Frames;
  stacks: Stacks;
  series: Series[];
  /** Where there are any, the stacks are estimates. */
  edges: Edges[];
  /** By file name; empty without --embed-source. */
  sources: Map<string, Source>;
}

export const NANOSECONDS = "nanoseconds";

/** Whether it is the marker that ends the stack of a thread that was off the CPU. */
export function isWait({ name, traits }: FunctionSymbol): boolean {
  return (traits & KIND_MASK) === MARKER && (name === "[blocked]" || name === "[preempted]");
}
