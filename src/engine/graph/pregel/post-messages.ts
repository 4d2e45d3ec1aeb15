import type { ValueWriter } from '../../data/values/index.ts';
import type { SideView } from './loops.ts';
import type { ArcView, SendReport } from './send-phase.ts';
import { Mail, type Side } from './state.ts';
import type { PregelWorker } from './worker.ts';

/** One partition's messages at one end. */
interface Posting {
  mail: NonNullable<SideView['mail']>;
  /** The partition's first slot, and the vertex of each of its slots. */
  base: number;
  mirrors: Int32Array;
  rangeSize: number;
  /** Where its bounds start in the outbox's `stretches`. */
  row: number;
}

function moveToOutbox({ mail, base, mirrors, rangeSize, row }: Posting, writerOf: () => ValueWriter): void {
  const { vertices, values, stretches } = mail;
  const { kinds, values: merged, receivers, post } = mail.inbox;
  let range = 0;
  let rangeStart = 0;
  for (let i = base, end = post.end; i < end; i++) {
    const slot = receivers[i];
    const vertex = mirrors[slot - base];
    // Receivers mostly ascend, which spares a division for each.
    if (vertex < rangeStart || vertex - rangeStart >= rangeSize) {
      range = (vertex / rangeSize) | 0;
      rangeStart = range * rangeSize;
    }
    const place = stretches[row + 2 * range + 1]++;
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

/** Moves one end's merged messages to the outbox. Those for a range take the places of that range's mirrors. */
export function postMessages(
  worker: PregelWorker,
  view: ArcView,
  side: Side,
  report: SendReport,
  writerOf: () => ValueWriter,
): void {
  const mail = worker.compiled.sides[side].mail!;
  const { stretches, inbox } = mail;
  const { count: ranges, size: rangeSize } = worker.state.ranges;
  const [base, cuts] = [view.bases[side], view.cuts[side]];
  const row = 2 * ranges * view.number;
  for (let range = 0; range < ranges; range++) {
    stretches[row + 2 * range] = stretches[row + 2 * range + 1] = base + cuts[range];
  }
  moveToOutbox({ mail, base, mirrors: view[side], rangeSize, row }, writerOf);
  for (let range = 0; range < ranges; range++) {
    if (stretches[row + 2 * range + 1] > stretches[row + 2 * range]) report.ranges.push(range);
  }
  if (inbox.post.objects.size > 0) inbox.post.objects.clear();
  report.messages += inbox.post.delivered;
}
