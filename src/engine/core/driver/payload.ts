import { fingerprint, type Fingerprinted } from '../common/fingerprint.ts';
import { allocateCopy } from '../memory/heap.ts';
import type { Slice } from '../memory/slice.ts';
import { procedureKey, type Block } from './dataset.ts';
import type { Planner } from './job.ts';

/** Bytes that a cell hands to the executors, hashed once when they are made. */
export interface Payload extends Fingerprinted {
  readonly bytes: Uint8Array;
}

export function payloadOf(bytes: Uint8Array): Payload {
  return { $fingerprint: fingerprint(bytes), bytes };
}

const UPLOAD = 'Upload';

/** Puts a payload in shared memory once, so that tasks get its address instead of a copy each. */
export function upload(job: Planner, payload: Payload): Block<Slice<'u8'>> {
  return job.procedure(UPLOAD, (procedure, { bytes }) => allocateCopy(procedure, 'u8', bytes), payload, 'recent');
}

/** The key of the dataset that `upload` makes. */
export function uploadKey(payload: Payload): string {
  return procedureKey(UPLOAD, payload);
}
