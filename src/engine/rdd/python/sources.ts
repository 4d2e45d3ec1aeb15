// Packets that the engine makes for Python. `_kindling/rdds/packets.py` decodes each kind.
import { evenRanges } from '../../data/columns/partitioning.ts';
import { defineRdd, fromSource, pipelineOf, withCalls, type RddPlan } from '../lowered.ts';
import { pairedSplits } from '../narrow.ts';
import { countedPackets, packet } from '../packets.ts';
import { defineSource } from '../pipeline.ts';
import { END } from '../records.ts';

const POSITIONS_PER_PACKET = 2 ** 14;

const positionsSource = defineSource('positions', (task, _: undefined, { start = 0, count = 0 }) => {
  const end = start + count;
  let from = start;
  return countedPackets(task, () => {
    if (from === end) return END;
    const bounds = Float64Array.of(from, Math.min(end, from + POSITIONS_PER_PACKET));
    from = bounds[1];
    return packet(bounds[1] - bounds[0], new Uint8Array(bounds.buffer));
  });
});

/** Spans of positions in a `range`, whose numbers may be too large for JavaScript. */
export const positions = defineRdd(
  'positions',
  (job, _: [], { count, partitions }: { count: number; partitions: number }) => {
    const splits = evenRanges(count, partitions).map(({ start, end }, index) => ({ index, start, count: end - start }));
    return fromSource(job, positionsSource(undefined), splits);
  },
);

const CHARACTERS_PER_PACKET = 2 ** 16;

const linesSource = defineSource('lines', (_task, _: undefined, _split, [next]) => () => {
  const lines: string[] = [];
  for (let length = 0, line; length < CHARACTERS_PER_PACKET && (line = next()) !== END;)
    length += lines[lines.push(line as string) - 1].length + 1;
  return lines.length > 0 ? packet(lines.length, new TextEncoder().encode(lines.join('\n'))) : END;
});

/** The lines of a text file, joined by line feeds. */
export const packLines = defineRdd('packLines', async (job, [input]: [RddPlan]) => {
  const lines = [await job.lower(input)];
  const source = linesSource(undefined, lines.map(pipelineOf));
  return withCalls(fromSource(job, source, pairedSplits('zip', lines), lines), lines, []);
});
