/** Reads what src/render/html.c wrote: a JSON header, and tables and columns of integers. */
import { Numbers, readNumbers } from "./numbers";
import {
  About,
  CallSeries,
  Edges,
  Frames,
  FunctionSymbol,
  INLINED,
  Label,
  MARKER,
  Metric,
  Process,
  Profile,
  Run,
  SampleSeries,
  Series,
  Source,
  Stacks,
  Thread,
} from "./profile";

interface Header {
  about: About;
  metrics: Metric[];
  runs: Run[];
  edges: { metric: number; run: number; rows: [number, number, number, number][] }[];
  seriesCount: number;
  strings: string[];
  sources: Source[];
}

/** Which columns a series has: enum series_flag. */
const TIMED = 1;
const TRACED = 2;
const LABELLED = 4;
const TICKED = 8;
const FREED = 16;

type SeriesHead = Pick<Series, "thread" | "process" | "metric" | "run">;

function readSamples(numbers: Numbers, head: SeriesHead, length: number, flags: number): SampleSeries {
  const scale = 10 ** numbers.next();
  const amounts = () => {
    const column = numbers.fill(new Float64Array(length));
    return scale > 1 ? column.map((value) => value / scale) : column;
  };
  return {
    ...head,
    traced: false,
    stack: numbers.fill(new Int32Array(length)),
    weight: amounts(),
    count: numbers.fill(new Float64Array(length)),
    time: flags & TIMED ? numbers.runningSums(length) : null,
    labels: flags & LABELLED ? numbers.fill(new Int32Array(length)) : null,
    tick: flags & TICKED ? amounts() : null,
    freed: flags & FREED ? numbers.runningSums(length) : null,
  };
}

function readCalls(numbers: Numbers, head: SeriesHead, length: number): CallSeries {
  const stack = numbers.fill(new Int32Array(length));
  const duration = numbers.fill(new Float64Array(length));
  const inexact = numbers.fill(new Uint8Array(length));
  const time = numbers.runningSums(length);
  const caller = numbers.fill(new Int32Array(length)).map((distance, call) => (distance ? call - distance : -1));
  return { ...head, traced: true, stack, duration, inexact, time, caller };
}

/** In the order of their threads' labels. */
function readSeries(
  numbers: Numbers,
  { seriesCount, runs }: Header,
  threads: Thread[],
  processes: Process[],
): Series[] {
  const series = Array.from({ length: seriesCount }, () => {
    const head = {
      thread: threads[numbers.next()],
      process: processes[numbers.next()],
      metric: numbers.next(),
      run: runs[numbers.next()],
    };
    const [length, flags] = [numbers.next(), numbers.next()];
    return flags & TRACED ? readCalls(numbers, head, length) : readSamples(numbers, head, length, flags);
  });
  const { compare } = new Intl.Collator("en", { numeric: true });
  return series.sort((a, b) => (a.thread === b.thread ? 0 : compare(a.thread.label, b.thread.label)));
}

function readThreads(numbers: Numbers, text: () => string): Thread[] {
  const rows = numbers.rows(() => ({ name: text(), pid: text(), tid: text(), key: numbers.next() }));
  const isOneProcess = rows.every(({ pid }) => pid === rows[0].pid);
  return rows.map(({ name, pid, tid }, id) => {
    const ids = pid && tid && pid !== tid && !isOneProcess ? `${pid}/${tid}` : tid || pid;
    return { id, name, ids, tid, label: `${name} ${ids}`.trim() || "thread" };
  });
}

function readProcesses(numbers: Numbers, text: () => string): Process[] {
  return numbers.rows(() => ({
    pid: text(),
    command: text(),
    cgroup: text(),
    end: numbers.next(),
    key: numbers.next(),
  }));
}

function readLabelSets(numbers: Numbers, text: () => string): Label[][] {
  return numbers.rows(() => numbers.rows(() => ({ name: text(), value: text(), isNumber: numbers.next() > 0 })));
}

function readSymbols(numbers: Numbers, text: () => string): FunctionSymbol[] {
  const symbols = numbers.rows(() => ({ name: text(), module: text(), file: text(), line: numbers.next(), traits: 0 }));
  symbols[0].name = "[no frames]";
  return symbols;
}

/** Also gives each symbol its traits, and a file if it was declared in none. */
function readFrames(numbers: Numbers, text: () => string, symbols: FunctionSymbol[]): Frames {
  const length = numbers.next();
  const frames: Frames = {
    symbol: new Int32Array(length),
    file: [],
    line: new Uint32Array(length),
    traits: new Uint16Array(length),
  };
  const seen = new Set<FunctionSymbol>();
  for (let i = 0; i < length; i++) {
    const symbol = symbols[(frames.symbol[i] = numbers.next())];
    frames.file.push(text());
    frames.line[i] = numbers.next();
    frames.traits[i] = numbers.next();
    symbol.traits = frames.traits[i] & (seen.has(symbol) ? symbol.traits | ~INLINED : ~0);
    seen.add(symbol);
    symbol.file ||= frames.file[i];
  }
  symbols[0].traits = MARKER;
  return frames;
}

function readStacks(numbers: Numbers): Stacks {
  const length = numbers.next();
  const [parent, frame] = [new Int32Array(length), new Int32Array(length)];
  const [dropped, isOwn] = [new Uint8Array(length), new Uint8Array(length)];
  for (let i = 1; i < length; i++) {
    parent[i] = i - numbers.next();
    const innermost = numbers.next();
    frame[i] = innermost >>> 2;
    isOwn[i] = (innermost >>> 1) & 1;
    dropped[i] = innermost & 1;
  }
  return { parent, frame, dropped, isOwn };
}

function readEdges({ edges, runs }: Header): Edges[] {
  return edges.map(({ metric, run, rows }) => ({
    metric,
    run: runs[run],
    rows: rows.map(([caller, callee, total, calls]) => ({ caller, callee, total, calls })),
  }));
}

export async function unpack(json: string, packed: string): Promise<Profile> {
  const header = JSON.parse(json) as Header;
  const numbers = await readNumbers(packed);
  const text = () => header.strings[numbers.next()];
  const threads = readThreads(numbers, text);
  const processes = readProcesses(numbers, text);
  const labelSets = readLabelSets(numbers, text);
  const symbols = readSymbols(numbers, text);
  const frames = readFrames(numbers, text, symbols);
  const stacks = readStacks(numbers);
  const all = readSeries(numbers, header, threads, processes);
  const isOfBlocks = (series: Series): series is SampleSeries => !series.traced && series.freed !== null;
  return {
    about: header.about,
    metrics: header.metrics,
    runs: header.runs,
    threads,
    processes,
    labelSets,
    symbols,
    frames,
    stacks,
    series: all.filter((series): boolean => !isOfBlocks(series)),
    blocks: all.filter(isOfBlocks),
    edges: readEdges(header),
    sources: new Map(header.sources.map((source) => [source.file, source])),
  };
}
