/** The model: what the page was written with. Nothing changes it once it is unpacked. */
import { Sampling } from "../rules/noise";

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
  /** The time of day at the profile's start, since the Unix epoch; null if it is unknown. */
  clock: { seconds: number; nanoseconds: number } | null;
  /** In nanoseconds. */
  duration: number;
  /** The times between the files of a folder, when nothing was recorded. */
  gaps: [from: number, to: number][];
  /** Unless 0, samples were merged within steps of this many nanoseconds, and ranges must keep to those. */
  timeStep: number;
}

export interface Metric {
  name: string;
  unit: string;
  kind: "sampled" | "counted" | "traced";
  /** Its samples stand for spans of time, which a range cuts. */
  hasWaits: boolean;
  /** What the page uses it for, besides showing it. */
  role: "" | "cpu" | "waits" | "wall" | "wakers" | "heap" | "peak";
  /** What the reader should know while it is shown. */
  notices: string[];
}

/** One of the profiles of a diff; any other page has a single run. */
export interface Run {
  /** It is from before the change. */
  isBaseline: boolean;
  /** The first after the change: the one whose times, calls and lines are shown. */
  isPrimary: boolean;
  /** For each metric of a diff, how it was sampled: by value, and by count. */
  samplings: [Precision, Precision][];
}

export type Precision = Omit<Sampling, "whole">;

/** A process while it ran one program. */
export interface Process {
  pid: string;
  /** Failing that, its name. */
  command: string;
  cgroup: string;
  /** When it exited, or -1 if that is unknown. */
  end: number;
}

export interface Label {
  name: string;
  /** A number is in decimal. */
  value: string;
  isNumber: boolean;
}

export interface Thread {
  id: number;
  name: string;
  /** "pid/tid", or just one where that says as much; empty if they are unknown. */
  ids: string;
  /** The name and the ids. */
  label: string;
  tid: string;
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

/** A frame's traits are one of these kinds, plus INLINED and PLUMBING. */
export const KERNEL = 1;
export const JIT = 2;
export const MARKER = 3;
export const SCRIPT = 4;
export const KIND_MASK = 0xff;
export const INLINED = 0x100;
/** A runtime's own code, which only leads from one frame of a script to the next. */
export const PLUMBING = 0x200;

/** A frame with symbol 0 is one that the command line hid. */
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
  /** 1 where the innermost frame is the program's own, not a system library's. Only in a profile with waits. */
  isOwn: Uint8Array;
}

interface SeriesBase {
  thread: Thread;
  process: Process;
  metric: number;
  run: Run;
  stack: Int32Array;
}

/** One thread's samples of one metric. Times are nanoseconds from the start of the profile, ascending. */
export interface SampleSeries extends SeriesBase {
  traced: false;
  time: Float64Array | null;
  weight: Float64Array;
  count: Float64Array;
  /** Among the profile's sets; null if none has any. */
  labels: Int32Array | null;
  /** In a diff: what one tick of the sampling added to the weight, or 0 if the weight was measured. */
  tick: Float64Array | null;
  /** Only for blocks of the heap that were freed: when. */
  freed: Float64Array | null;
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
  run: Run;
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
  processes: Process[];
  symbols: FunctionSymbol[];
  frames: Frames;
  stacks: Stacks;
  runs: Run[];
  series: Series[];
  /** The allocations that were freed. Those that never were are the samples of the metric with the role "heap". */
  blocks: SampleSeries[];
  /** Set 0 is empty. */
  labelSets: Label[][];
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

/** A runtime may also have plumbing that is written in its own language. */
export function isScriptFrame(traits: number): boolean {
  return (traits & (KIND_MASK | PLUMBING)) === SCRIPT;
}
