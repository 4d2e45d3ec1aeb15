// Reads the chunks of a split in few calls, since in a browser each call is a round trip to another process.
import type { TaskContext } from '../../../../engine/core/executor/task.ts';
import { readBytes, type Source } from '../../input/source.ts';
import type { Range } from '../../input/splits.ts';
import { LargePages } from './large-pages.ts';

/** Reading this much costs less than another call. */
const MAX_GAP_BYTES = 2 ** 16;
/** These bytes lie outside the memory budget. Pages past them are read as they are needed. */
const MAX_PRELOADED_BYTES = 2 ** 26;

/** Bytes of a file, and where in it they start. */
export interface Span {
  start: number;
  bytes: Uint8Array;
}

/** A file as one task reads it. */
export interface FileBytes {
  task: TaskContext;
  source: Source;
  preloaded: Span[];
  largePages: LargePages;
}

function joinNeighbours(ranges: readonly Range[]): Range[] {
  const joined: Range[] = [];
  let total = 0;
  for (const { from, to } of ranges.toSorted((a, b) => a.from - b.from)) {
    const last = joined.at(-1);
    const isNear = last !== undefined && from <= last.to + MAX_GAP_BYTES;
    const added = Math.max(0, to - (isNear ? last.to : from));
    if (total + added > MAX_PRELOADED_BYTES) continue;
    total += added;
    if (isNear) last.to += added;
    else joined.push({ from, to });
  }
  return joined;
}

export async function preload(task: TaskContext, source: Source, ranges: readonly Range[]): Promise<FileBytes> {
  const preloaded: Span[] = [];
  for (const { from, to } of joinNeighbours(ranges)) {
    task.checkCancelled();
    preloaded.push({ start: from, bytes: await readBytes(task, source, from, to) });
  }
  return { task, source, preloaded, largePages: new LargePages() };
}
