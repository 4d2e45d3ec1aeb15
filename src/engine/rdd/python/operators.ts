// The RDDs of Python cells. Python's functions do all the work on records, and the engine moves their packets.
import { KindlingError } from '../../core/common/errors.ts';
import { formatBytes } from '../../core/common/format.ts';
import { defineOperator } from '../../core/driver/operator.ts';
import { subslice } from '../../core/memory/slice.ts';
import { GrowingArray } from '../../data/columns/scratch.ts';
import { shipPython, type PythonFunction, type ShippedPython } from '../../python/functions.ts';
import { openPythonStream } from '../../python/python-task.ts';
import { defineRdd, defineSink, finishStage, fromSource, pipelineOf, withCalls } from '../lowered.ts';
import type { RddOptions, RddPlan } from '../lowered.ts';
import { pairedSplits, type Pairing } from '../narrow.ts';
import { bodyOf, countedPackets, rowsIn } from '../packets.ts';
import { defineSource } from '../pipeline.ts';
import { decodedSize, END, mapRecords, storeRecords, type StoredRecords } from '../records.ts';
import { fetchBuckets, readBuckets, writePackets, type MapOutput } from '../shuffle.ts';
import type { Call } from '../user-function.ts';

const pythonSource = defineSource('python', async (task, fn: ShippedPython, { index }, parents) => {
  const inputs = parents.map((next) => () => {
    const packed = next();
    return packed === END ? undefined : (packed as Uint8Array);
  });
  const pull = await openPythonStream(task, fn, index, inputs);
  return () => pull() ?? END;
});

/** A few of Python's steps take as much of the stack as one nested pipeline. */
const STEPS_PER_NESTING = 4;

export interface PythonSteps {
  fn: PythonFunction;
  /** The calls that were fused into it. */
  calls: Call[];
  /** Which partitions of its inputs each of its own reads. */
  pairing: Pairing;
}

export const runPython = defineRdd('python', async (job, inputs: RddPlan[], { fn, calls, pairing }: PythonSteps) => {
  const parents = await Promise.all(inputs.map((input) => job.lower(input)));
  const source = pythonSource(shipPython(job, fn), parents.map(pipelineOf));
  const rdd = withCalls(fromSource(job, source, pairedSplits(pairing, parents), parents), parents, calls);
  return { ...rdd, nesting: rdd.nesting + Math.floor(calls.length / STEPS_PER_NESTING) };
});

const packetSink = defineSink('rdd.writePackets', (task, records, buckets: number) =>
  writePackets(task, records, buckets),
);

const shuffledSource = defineSource('shuffled', (task, outputs: MapOutput[], { index }) => {
  const { rows } = task;
  const buckets = fetchBuckets(task, outputs, index);
  // Fetching counted the packets, and not the records in them.
  task.rows = rows;
  return countedPackets(task, readBuckets(task, buckets, false));
});

/** Sends each packet to the partition that Python wrote in it. */
export const shufflePackets = defineRdd(
  'shufflePackets',
  async (job, [input]: [RddPlan], { partitions }: { partitions: number }) => {
    const outputs = finishStage(job, await job.lower(input), packetSink, partitions, 'recent');
    const splits = Array.from({ length: partitions }, (_, index) => ({ index }));
    return fromSource(job, shuffledSource(outputs), splits);
  },
);

export interface CollectedPackets extends StoredRecords {
  rows: number;
}

const collectSink = defineSink('rdd.collectPackets', (task, next, maxBytes: number): CollectedPackets => {
  let [rows, bytes] = [0, 0];
  const tallied = mapRecords(next, (packed) => {
    rows += rowsIn(packed as Uint8Array);
    bytes += (packed as Uint8Array).length;
    if (decodedSize(bytes, rows) <= maxBytes) return packed;
    throw new KindlingError(
      `Partition ${task.partition} alone would bring over ${formatBytes(maxBytes)} into the notebook, which is the ` +
        'limit. Use take(n), filter or aggregate first, or write the records to a file.',
    );
  });
  const stored = storeRecords(task, tallied);
  return { ...stored, rows };
});

/** The packets of the `wanted` partitions that exist, or else of all, and how many partitions there are. */
export const collectPackets = defineOperator(
  'rdd.collectPackets',
  async (job, [input]: [RddPlan], { wanted, maxBytes }: RddOptions & { wanted?: number[]; maxBytes: number }) => {
    const { blocks } = finishStage(job, await job.lower(input), collectSink, maxBytes);
    return { partitions: blocks.length, stored: wanted?.flatMap((index) => blocks[index] ?? []) ?? blocks };
  },
);

const bodySink = defineSink('rdd.joinBodies', (task, next) => {
  const output = new GrowingArray(task, 'u8');
  let length = 0;
  for (let packed = next(); packed !== END; packed = next()) {
    const body = bodyOf(packed as Uint8Array);
    output.reserve(length + body.length).set(body, length);
    length += body.length;
  }
  return subslice(output.slice, 0, length);
});

/** Each partition as the content of a file, of which its packets hold the pieces. */
export const joinBodies = defineOperator('rdd.joinBodies', async (job, [input]: [RddPlan], _options: RddOptions) =>
  finishStage(job, await job.lower(input), bodySink, undefined, 'once'),
);
