import type { Output } from '../../api/outputs/output.ts';
import { layoutOf } from '../common/graph-layouts.ts';

/** Estimated, as `sizeOf` does. */
const MAX_CELL_BYTES = 4 * 2 ** 20;
const MAX_NOTEBOOK_BYTES = 16 * 2 ** 20;
const BYTES_PER_VALUE = 8;

const TOO_LARGE: Output = { kind: 'notice', text: 'An output was too large to keep. Run the cell to see it.' };

export interface KeptOutputs {
  outputs: Output[];
  bytes: number;
}

/** Roughly the bytes that storing `root` takes. It stops counting once it is past `limit`. */
function sizeOf(root: unknown, limit: number): number {
  const seen = new Set<object>();
  const waiting = [root];
  let bytes = 0;
  while (waiting.length > 0 && bytes <= limit) {
    const value = waiting.pop();
    if (typeof value === 'string') bytes += 2 * value.length;
    if (typeof value !== 'object' || value === null || seen.has(value)) continue;
    seen.add(value);
    // A view is stored with its whole buffer, and a shared buffer cannot be stored at all.
    if (ArrayBuffer.isView(value)) waiting.push(value.buffer);
    else if (Object.prototype.toString.call(value) === '[object SharedArrayBuffer]') return Infinity;
    else if (value instanceof ArrayBuffer) bytes += value.byteLength;
    else if (value instanceof Blob) bytes += value.size;
    else {
      const isList = Array.isArray(value) || value instanceof Map || value instanceof Set;
      for (const part of isList ? value : Object.entries(value).flat()) {
        bytes += BYTES_PER_VALUE;
        waiting.push(part);
      }
    }
  }
  return bytes;
}

/** The outputs without their links to the kernel. A table that does not fit loses rows, and anything else is left out. */
export function keptOutputs(shown: readonly Output[], maxBytes = MAX_CELL_BYTES): KeptOutputs {
  const kept: KeptOutputs = { outputs: [], bytes: 0 };
  for (const each of shown) {
    const room = maxBytes - kept.bytes;
    let output: Output = { ...each, handle: undefined, live: undefined };
    let bytes = sizeOf(output, room);
    while (bytes > room && output.kind === 'table' && output.rows.length > 1) {
      output = { ...output, rows: output.rows.slice(0, output.rows.length >> 1) };
      bytes = sizeOf(output, room);
    }
    if (bytes <= room) {
      kept.outputs.push(output);
      kept.bytes += bytes;
    } else if (kept.outputs.at(-1) !== TOO_LARGE) kept.outputs.push(TOO_LARGE);
  }
  return kept;
}

/** Adds the positions of the graphs that have been laid out by now. */
export function withLayouts({ outputs, bytes }: KeptOutputs): KeptOutputs {
  const kept: KeptOutputs = { outputs: [...outputs], bytes };
  for (const [i, output] of outputs.entries()) {
    if (output.kind !== 'graph' || output.positions) continue;
    const positions = layoutOf(output);
    kept.outputs[i] = { ...output, positions };
    kept.bytes += sizeOf(positions, Infinity);
  }
  return kept;
}

/** Which of a notebook's cells keep their outputs: the smallest, for as long as there is room. */
export function withinNotebookLimit<Cell extends KeptOutputs>(cells: readonly Cell[]): Cell[] {
  let total = 0;
  const fitting = new Set(
    cells.toSorted((a, b) => a.bytes - b.bytes).filter(({ bytes }) => (total += bytes) <= MAX_NOTEBOOK_BYTES),
  );
  return cells.map((cell) => (fitting.has(cell) ? cell : { ...cell, outputs: [TOO_LARGE], bytes: 0 }));
}
