import { closeSync, existsSync, mkdirSync, openSync, renameSync, writeSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { ratingLines, rmatText, uniformRandom, type RatingsShape } from './generators.ts';

/** Outside the checkout, since they are large and never change. */
export const INPUTS_FOLDER = join(homedir(), '.cache', 'kindling', 'bench-inputs');

/** Where the benchmark's server puts them, so that a cell can read them without a file picker. */
export const INPUTS_PREFIX = 'samples/bench/';

const SEED = 1;
const CHUNK_LENGTH = 1 << 16;

export interface Input {
  /** What a cell calls it. */
  name: string;
  /** Where a peer finds it. */
  path: string;
}

/** Writes the file unless an earlier run has. */
function writtenInput(fileName: string, chunks: () => Iterable<Uint8Array>): Input {
  const path = join(INPUTS_FOLDER, fileName);
  if (!existsSync(path)) {
    mkdirSync(INPUTS_FOLDER, { recursive: true });
    const unfinished = `${path}.${process.pid}.tmp`;
    const descriptor = openSync(unfinished, 'w');
    for (const chunk of chunks()) writeSync(descriptor, chunk);
    closeSync(descriptor);
    renameSync(unfinished, path);
  }
  return { name: INPUTS_PREFIX + fileName, path };
}

function* chunksOf(lines: Iterable<string>): Generator<Uint8Array> {
  let chunk = '';
  for (const line of lines) {
    chunk += `${line}\n`;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield Buffer.from(chunk);
    chunk = '';
  }
  yield Buffer.from(chunk);
}

export function generatedInput(fileName: string, lines: () => Iterable<string>): Input {
  return writtenInput(fileName, () => chunksOf(lines()));
}

/** `edges` is for another number than 16 for each vertex. */
export function rmatInput(scale: number, edges?: number): Input {
  const fileName = edges ? `rmat-${scale}-${Math.round(edges / 1e6)}m.txt` : `rmat-${scale}.txt`;
  return writtenInput(fileName, () => rmatText(scale, SEED, edges));
}

export const MILLION_RATINGS: RatingsShape = { users: 6000, items: 3700, count: 1_000_000 };
export const TEN_MILLION_RATINGS: RatingsShape = { users: 70_000, items: 10_000, count: 10_000_000 };

export function ratingsInput(shape: RatingsShape): Input {
  const fileName = `ratings-${shape.users}x${shape.items}-${shape.count}.csv`;
  return generatedInput(fileName, () => ratingLines(shape, uniformRandom(SEED)));
}
