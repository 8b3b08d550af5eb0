/** The page's bulk data, as src/render/html/packing.h describes it. */

/** Integers in zigzag LEB128. Those beyond 2^53 are rounded. */
export class Numbers {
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

  /** A table: its length, and then its rows. */
  rows<Row>(readRow: () => Row): Row[] {
    return Array.from({ length: this.next() }, readRow);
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

/** Undoes packed_write() of src/render/html/packing.c. A flame graph's script uses it too. */
export async function unpackBytes(text: string): Promise<Uint8Array> {
  const blocks = await Promise.all(text.split("\n").filter(Boolean).map(inflate));
  const bytes = new Uint8Array(blocks.reduce((sum, { length }) => sum + length, 0));
  blocks.reduce((at, block) => (bytes.set(block, at), at + block.length), 0);
  return bytes;
}

export async function readNumbers(text: string): Promise<Numbers> {
  return new Numbers(await unpackBytes(text));
}
