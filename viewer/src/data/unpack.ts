/** Reads what src/render/html.c wrote: a JSON header, and columns of integers. */
import {
  About,
  CallSeries,
  Edges,
  Frames,
  FunctionSymbol,
  INLINED,
  MARKER,
  Metric,
  Profile,
  SampleSeries,
  Series,
  Source,
  Stacks,
  Thread,
} from "./profile";

interface SeriesHeader {
  thread: { id: number; name: string; pid: string; tid: string };
  metric: number;
  decimals: number;
  length: number;
  timed: boolean;
  traced: boolean;
  isBaseline: boolean;
}

interface Header {
  about: About;
  metrics: Metric[];
  series: SeriesHeader[];
  edges: { metric: number; isBaseline: boolean; rows: [number, number, number, number][] }[];
  strings: string[];
  sources: Source[];
}

/** Integers in zigzag LEB128. Those beyond 2^53 are rounded. */
class Numbers {
  private at = 0;

  constructor(private readonly bytes: Uint8Array) {}

  next(): number {
    const first = this.bytes[this.at++];
    let magnitude = (first & 127) >> 1;
    for (let byte = first, scale = 64; byte & 128; scale *= 128) {
      byte = this.bytes[this.at++];
      magnitude += (byte & 127) * scale;
    }
    return first & 1 ? -magnitude - 1 : magnitude;
  }

  fill<Column extends Float64Array | Int32Array | Uint8Array>(column: Column): Column {
    for (let i = 0; i < column.length; i++) column[i] = this.next();
    return column;
  }

  runningSums(length: number): Float64Array {
    const column = new Float64Array(length);
    for (let i = 0, sum = 0; i < length; i++) column[i] = sum += this.next();
    return column;
  }
}

async function inflate(base64: string): Promise<Uint8Array> {
  const text = atob(base64);
  const deflated = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) deflated[i] = text.charCodeAt(i);
  const stream = new ReadableStream<BufferSource>({
    start(controller) {
      controller.enqueue(deflated);
      controller.close();
    },
  });
  return new Uint8Array(await new Response(stream.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer());
}

function readSamples(numbers: Numbers, header: SeriesHeader, thread: Thread): SampleSeries {
  const { length, metric, isBaseline, decimals } = header;
  const stack = numbers.fill(new Int32Array(length));
  const scaled = numbers.fill(new Float64Array(length));
  const weight = decimals ? scaled.map((value) => value / 10 ** decimals) : scaled;
  const count = numbers.fill(new Float64Array(length));
  const time = header.timed ? numbers.runningSums(length) : null;
  return { traced: false, thread, metric, isBaseline, stack, weight, count, time };
}

function readCalls(numbers: Numbers, { length, metric, isBaseline }: SeriesHeader, thread: Thread): CallSeries {
  const stack = numbers.fill(new Int32Array(length));
  const duration = numbers.fill(new Float64Array(length));
  const inexact = numbers.fill(new Uint8Array(length));
  const time = numbers.runningSums(length);
  return { traced: true, thread, metric, isBaseline, stack, duration, inexact, time, caller: new Int32Array(length) };
}

function linkCallers({ stack, caller }: CallSeries, stacks: Stacks): void {
  for (let i = 0; i < stack.length; i++) {
    let open = i - 1;
    while (open >= 0 && stack[open] !== stacks.parent[stack[i]]) open = caller[open];
    caller[i] = open;
  }
}

/** The two runs of a diff share no ids, so there a thread is known by its name alone. */
function readSeries(numbers: Numbers, header: Header): { series: Series[]; threads: Thread[] } {
  const threads = new Map<string | number, Thread>();
  const isOneProcess = header.series.every(({ thread }) => thread.pid === header.series[0].thread.pid);
  const series = header.series.map((each) => {
    const { id, name, pid, tid } = each.thread;
    const key = header.about.isDiff ? name : id;
    const ids = header.about.isDiff ? "" : pid && tid && pid !== tid && !isOneProcess ? `${pid}/${tid}` : tid || pid;
    const thread = threads.get(key) ?? { id: threads.size, name, ids, label: `${name} ${ids}`.trim() || "thread" };
    threads.set(key, thread);
    return each.traced ? readCalls(numbers, each, thread) : readSamples(numbers, each, thread);
  });
  const { compare } = new Intl.Collator("en", { numeric: true });
  series.sort((a, b) => compare(a.thread.label, b.thread.label));
  return { series, threads: [...threads.values()] };
}

function readSymbols(numbers: Numbers, strings: string[]): FunctionSymbol[] {
  const text = () => strings[numbers.next()];
  const symbols = Array.from({ length: numbers.next() }, () => ({
    name: text(),
    module: text(),
    file: text(),
    line: numbers.next(),
    traits: 0,
  }));
  symbols[0].name = "[no frames]";
  return symbols;
}

/** Also gives each symbol its traits, and a file if it was declared in none. */
function readFrames(numbers: Numbers, strings: string[], symbols: FunctionSymbol[]): Frames {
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
    frames.file.push(strings[numbers.next()]);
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
  const stacks = { parent: new Int32Array(length), frame: new Int32Array(length), dropped: new Uint8Array(length) };
  for (let i = 1; i < length; i++) {
    stacks.parent[i] = i - numbers.next();
    const innermost = numbers.next();
    stacks.frame[i] = innermost >>> 1;
    stacks.dropped[i] = innermost & 1;
  }
  return stacks;
}

export async function unpack(json: string, base64: string): Promise<Profile> {
  const header = JSON.parse(json) as Header;
  const numbers = new Numbers(await inflate(base64));
  const { series, threads } = readSeries(numbers, header);
  const symbols = readSymbols(numbers, header.strings);
  const frames = readFrames(numbers, header.strings, symbols);
  const stacks = readStacks(numbers);
  for (const each of series) if (each.traced) linkCallers(each, stacks);
  const metrics = header.metrics.length
    ? header.metrics
    : [{ name: "samples", unit: "", kind: "counted" as const, hasWaits: false }];
  const sources = new Map(header.sources.map((source) => [source.file, source]));
  const edges = header.edges.map((each): Edges => ({
    ...each,
    rows: each.rows.map(([caller, callee, total, calls]) => ({ caller, callee, total, calls })),
  }));
  return { about: header.about, metrics, threads, symbols, frames, stacks, series, edges, sources };
}
