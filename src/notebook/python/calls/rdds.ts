import { checkCollectSize, MAX_COLLECTED_BYTES } from '../../../api/session/collect-limit.ts';
import { saveFolder } from '../../../api/write/save.ts';
import type { Site } from '../../../engine/core/common/site.ts';
import { payloadOf, uploadKey, type Payload } from '../../../engine/core/driver/payload.ts';
import type { Heap } from '../../../engine/core/memory/heap.ts';
import { uniqueNumber } from '../../../engine/data/closures/shared-variables.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { ValueReader } from '../../../engine/data/values/codec.ts';
import type { PythonFunction } from '../../../engine/python/functions.ts';
import { countPartitions } from '../../../engine/rdd/actions.ts';
import type { RddPlan } from '../../../engine/rdd/lowered.ts';
import { coalesce, union, type Pairing } from '../../../engine/rdd/narrow.ts';
import {
  collectPackets,
  joinBodies,
  runPython,
  shufflePackets,
  type CollectedPackets,
} from '../../../engine/rdd/python/operators.ts';
import { packLines, positions } from '../../../engine/rdd/python/sources.ts';
import { decodedSize } from '../../../engine/rdd/records.ts';
import { encodePartitions, parallelize } from '../../../engine/rdd/sources.ts';
import { textFile } from '../../../io/files/text/text-file.ts';
import { wholeFiles } from '../../../io/files/text/whole-files.ts';
import { writeLineParts } from '../../../io/files/write/write-parts.ts';
import { Reference } from '../bridge/wire.ts';
import { AccumulatorInboxes } from './accumulator-inboxes.ts';
import type { CallContext } from './context.ts';

type PythonCall = [method: string, site: Site | null];

interface Action {
  method: string;
  label: string;
}

/** What `pyspark.SparkContext` and `pyspark.RDD` call. Python holds plans, whose records are packets. */
export function rddCalls({ session }: CallContext) {
  const inboxes = new AccumulatorInboxes(session);

  function held(plan: RddPlan): Reference {
    session.dial.notePlan(plan);
    return new Reference(plan);
  }

  return {
    nextSeed: () => session.nextSeed(),

    attach(bytes: Uint8Array): [string, Reference] {
      const payload = payloadOf(bytes);
      return [payload.$fingerprint, new Reference(payload)];
    },
    detach: (payload: Payload) => session.dropDataset(uploadKey(payload)),
    ship(pickle: Uint8Array, attachments: Payload[], seed: number | null): Reference {
      const identity = { $fingerprint: `python ${uniqueNumber()}`, seed: seed ?? session.nextSeed() };
      return new Reference({ ...identity, pickle: payloadOf(pickle), attachments } satisfies PythonFunction);
    },
    openInbox: () => inboxes.open(),

    parallelize: (method: string, partitions: Uint8Array[][]) =>
      held(parallelize([], { method, ...encodePartitions(partitions), isPacked: true })),
    positions: (method: string, count: number, partitions: number) =>
      held(positions([], { method, count, partitions })),
    textFile(name: string, minSplits: number, isDefault: boolean): Reference {
      const method = 'textFile';
      return held(packLines([textFile([], { method, name, minSplits, likeSpark: { isDefault } })], { method }));
    },
    wholeFiles: (method: string, name: string, minSplits: number | null) =>
      held(wholeFiles([], { method, name, minSplits: minSplits ?? undefined })),

    /** Steps get their plan only when something needs it, which is on a later line than their own. */
    runPython(inputs: RddPlan[], pairing: Pairing, fn: PythonFunction, fused: PythonCall[]): Reference {
      const calls = fused.map(([method, site]) => ({ method, site: site ?? undefined }));
      const { method, site } = calls.at(-1)!;
      return held({ ...runPython(inputs, { method, fn, calls, pairing }), site });
    },
    shuffle: (method: string, input: RddPlan, partitions: number) =>
      held(shufflePackets([input], { method, partitions })),
    union: (method: string, inputs: RddPlan[]) => held(union(inputs, { method })),
    coalesce: (method: string, input: RddPlan, partitions: number) => held(coalesce([input], { method, partitions })),

    cache: (plan: RddPlan) => session.cache(plan),
    unpersist(plan: RddPlan): void {
      session.unpersist(plan);
      inboxes.countAgain(plan);
    },

    countPartitions: (plan: RddPlan) => session.run(countPartitions([plan], { method: 'getNumPartitions' })),
    collect: ({ method, label }: Action, plan: RddPlan, wanted: number[] | null) =>
      session.run(
        { ...collectPackets([plan], { method, wanted: wanted ?? undefined, maxBytes: MAX_COLLECTED_BYTES }), label },
        (result, heap) => [result.partitions, readPackets(result.stored, heap)],
      ),
    save({ method, label }: Action, plan: RddPlan, name: string, isGzipped: boolean): Promise<void> {
      const action = writeLineParts([joinBodies([plan], { method })], { isGzipped });
      return saveFolder(session, { ...action, label }, name, 'error');
    },
  };
}

/** Refuses what would not fit in the notebook's Python. Its objects take about as much room as JavaScript's. */
function readPackets(partitions: readonly CollectedPackets[], heap: Heap): Uint8Array[] {
  const rows = sumOf(partitions.map(({ rows }) => rows));
  checkCollectSize(rows, decodedSize(sumOf(partitions.map(({ stream }) => stream.length)), rows));
  return partitions.flatMap(({ count, stream }) => {
    const reader = new ValueReader(heap.view(stream), undefined);
    return Array.from({ length: count }, () => reader.read() as Uint8Array);
  });
}
