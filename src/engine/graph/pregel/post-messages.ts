import type { ValueWriter } from '../../values/index.ts';
import { countsToStarts } from '../storage/edge-partition.ts';
import type { SideView } from './loops.ts';
import type { ArcView, SendReport } from './send-phase.ts';
import { Mail, type Side } from './state.ts';
import type { Worker } from './worker.ts';

/** One partition's messages at one end. */
interface Posting {
  mail: NonNullable<SideView['mail']>;
  /** The partition's first slot, and the vertex of each of its slots. */
  base: number;
  mirrors: Int32Array;
  rangeSize: number;
  /** Its row of the outbox's cuts. */
  next: Int32Array;
}

function countByRange({ mail, base, mirrors, rangeSize, next }: Posting): void {
  const { receivers, post } = mail.inbox;
  for (let i = base, end = post.end; i < end; i++) next[((mirrors[receivers[i] - base] / rangeSize) | 0) + 1]++;
}

function moveToOutbox({ mail, base, mirrors, rangeSize, next }: Posting, writerOf: () => ValueWriter): void {
  const { vertices, values } = mail;
  const { kinds, values: merged, receivers, post } = mail.inbox;
  for (let i = base, end = post.end; i < end; i++) {
    const slot = receivers[i];
    const vertex = mirrors[slot - base];
    const place = next[((vertex / rangeSize) | 0) + 1]++;
    if (kinds[slot] === Mail.number) {
      vertices[place] = vertex;
      values[place] = merged[slot];
    } else {
      vertices[place] = ~vertex;
      values[place] = writerOf().position;
      writerOf().write(post.objects.get(slot));
    }
    kinds[slot] = Mail.none;
  }
}

/** Moves one end's merged messages to the outbox, sorted by range. */
export function postMessages(worker: Worker, view: ArcView, side: Side, report: SendReport, writerOf: () => ValueWriter): void {
  const mail = worker.compiled.sides[side].mail!;
  const { count: ranges, size: rangeSize } = worker.state.ranges;
  const base = view.bases[side];
  const next = mail.cuts.subarray(view.number * (ranges + 1), (view.number + 1) * (ranges + 1)).fill(0);
  const posting = { mail, base, mirrors: view[side], rangeSize, next };
  countByRange(posting);
  for (let range = 0; range < ranges; range++) if (next[range + 1] > 0) report.ranges.push(range);
  next[0] = base;
  countsToStarts(next, base);
  moveToOutbox(posting, writerOf);
  const { post } = mail.inbox;
  if (post.objects.size > 0) post.objects.clear();
  report.messages += post.delivered;
}
