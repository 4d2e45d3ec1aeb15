import { procedureKey, type Block } from './dataset.ts';
import type { Job, Procedure } from './job.ts';
import type { Slice } from '../memory/slice.ts';
import { fingerprint, type Fingerprinted } from '../common/fingerprint.ts';

/** Bytes that a cell hands to the executors, hashed once when they are made. */
export interface Payload extends Fingerprinted {
  readonly bytes: Uint8Array;
}

export function payloadOf(bytes: Uint8Array): Payload {
  return { $fingerprint: fingerprint(bytes), bytes };
}

const UPLOAD = 'Upload';

function copyToHeap(procedure: Procedure, { bytes }: Payload): Slice<'u8'> {
  const slice = procedure.allocate('u8', bytes.length);
  procedure.heap.view(slice).set(bytes);
  return slice;
}

/** Puts a payload in shared memory once, so that tasks get its address instead of a copy each. */
export function upload(job: Job, payload: Payload): Block<Slice<'u8'>> {
  return job.procedure(UPLOAD, copyToHeap, payload, 'recent');
}

/** The key of the dataset that `upload` makes. */
export function uploadKey(payload: Payload): string {
  return procedureKey(UPLOAD, payload);
}
