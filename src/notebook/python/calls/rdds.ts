import { checkPartitions } from '../../../api/rdd/arguments.ts';
import { checkCollectSize } from '../../../api/session/collect-limit.ts';
import { checkNames, type FileNames } from '../../../api/session/file-names.ts';
import type { Site } from '../../../engine/core/common/site.ts';
import { payloadOf, uploadKey, type Payload } from '../../../engine/core/driver/payload.ts';
import { uniqueNumber } from '../../../engine/data/closures/shared-variables.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { ValueReader } from '../../../engine/data/values/codec.ts';
import type { PythonFunction } from '../../../engine/python/functions.ts';
import { countPartitions } from '../../../engine/rdd/actions.ts';
import type { RddPlan } from '../../../engine/rdd/lowered.ts';
import { coalesce, union, type Pairing } from '../../../engine/rdd/narrow.ts';
import { rowsIn } from '../../../engine/rdd/packets.ts';
import { collectPackets, runPython, shufflePackets } from '../../../engine/rdd/python/operators.ts';
import { packLines, positions } from '../../../engine/rdd/python/sources.ts';
import { decodedSize } from '../../../engine/rdd/records.ts';
import { encodePartitions, parallelize } from '../../../engine/rdd/sources.ts';
import { textFile } from '../../../io/files/text/text-file.ts';
import { Reference } from '../bridge/wire.ts';
import { AccumulatorInboxes } from './accumulator-inboxes.ts';
import type { CallContext } from './context.ts';

type PythonCall = [method: string, site: Site | null];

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
    textFile(method: string, names: FileNames, minPartitions: number): Reference {
      const name = checkNames(method, names, {});
      return held(
        packLines([textFile([], { method, name, minSplits: checkPartitions(method, minPartitions) })], { method }),
      );
    },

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
    unpersist: (plan: RddPlan) => session.unpersist(plan),

    countPartitions: (plan: RddPlan) => session.run(countPartitions([plan], { method: 'getNumPartitions' })),
    collect: (method: string, plan: RddPlan, wanted: number[] | null) =>
      session.run(collectPackets([plan], { method, wanted: wanted ?? undefined }), ({ partitions, stored }, heap) => {
        const packets: Uint8Array[] = [];
        const bytes = sumOf(stored.map(({ stream }) => stream.length));
        for (const { count, stream } of stored) {
          const reader = new ValueReader(heap.view(stream), undefined);
          for (let i = 0; i < count; i++) packets.push(reader.read() as Uint8Array);
        }
        const rows = sumOf(packets.map(rowsIn));
        checkCollectSize(rows, decodedSize(bytes, rows));
        return [partitions, packets];
      }),
  };
}
