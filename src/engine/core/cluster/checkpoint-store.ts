import { KindlingError } from '../common/errors.ts';
import { fingerprint } from '../common/fingerprint.ts';
import { formatBytes } from '../common/format.ts';
import { replaceAll } from '../common/nested-values.ts';
import type {
  Captured,
  Checkpoint,
  CheckpointId,
  CheckpointRequest,
  EarlyCopy,
  SavedSlice,
} from '../driver/checkpoint.ts';
import type { Resolved } from '../driver/dataset.ts';
import type { Heap } from '../memory/heap.ts';
import { byteLength, bytesIn, isSlice } from '../memory/slice.ts';

interface Copy {
  blocks: unknown[];
  arrays: Uint8Array[];
}

/** A copy whose job is still running. */
class Draft {
  readonly arrays: Uint8Array[] = [];
  /** The blocks that were copied early, by their keys. */
  readonly early = new Map<string, unknown>();

  constructor(private readonly checkStopped: () => void) {}

  /** Puts a `SavedSlice` for each slice. That can take longer than a kernel has to answer Stop. */
  save<T>(value: T, heap: Heap): T {
    const arrayAt = new Map<string, number>();
    return replaceAll(value, isSlice, (slice): SavedSlice => {
      const length = byteLength(slice);
      const range = `${slice.offset} ${length}`;
      if (!arrayAt.has(range)) {
        this.checkStopped();
        arrayAt.set(range, this.arrays.push(heap.view({ ...slice, $slice: 'u8', length }).slice()) - 1);
      }
      return { $saved: slice.$slice, length: slice.length, array: arrayAt.get(range)! };
    }) as T;
  }
}

function newCheckpointId(name: string): CheckpointId {
  // A driver and its blocks outlive a kernel, so a counter would repeat.
  return { $fingerprint: fingerprint(crypto.getRandomValues(new Uint32Array(4))), name };
}

/**
 * The kernel's copies of checkpoints, each of which lives as long as a plan refers to its `Checkpoint`. They are plain
 * array buffers that no other thread holds, so the garbage collector counts their size and frees them promptly. A Blob
 * sent with each job would stay until the driver's and the main thread's small heaps happened to be collected.
 */
export class CheckpointStore {
  private readonly copies = new WeakMap<Checkpoint, Copy>();
  private readonly drafts = new Map<string, Draft>();
  private readonly byKey = new Map<string, WeakRef<Checkpoint>>();
  private readonly unreachable = new FinalizationRegistry<string>((key) => {
    this.byKey.delete(key);
    this.dropBlocks(key);
  });

  constructor(private readonly dropBlocks: (datasetKey: string) => void) {}

  /** `runJob` runs the job that captures a checkpoint under this id, and passes its result to `add`. */
  async take<T>(name: string, checkStopped: () => void, runJob: (id: CheckpointId) => Promise<T>): Promise<T> {
    const id = newCheckpointId(name);
    this.drafts.set(id.$fingerprint, new Draft(checkStopped));
    try {
      return await runJob(id);
    } finally {
      this.drafts.delete(id.$fingerprint);
    }
  }

  /** Copies the rest of a job's result out of shared memory. */
  add(id: CheckpointId, { outline, blocks, originals }: Resolved<Captured>, heap: Heap): Checkpoint {
    const draft = this.drafts.get(id.$fingerprint)!;
    const checkpoint = { id, outline, partitions: blocks.length };
    this.unreachable.register(checkpoint, id.$fingerprint);
    try {
      const rest = draft.save(
        blocks.map((block, i) => (draft.early.has(originals[i]) ? undefined : block)),
        heap,
      );
      this.copies.set(checkpoint, {
        blocks: originals.map((key, i) => draft.early.get(key) ?? rest[i]),
        arrays: draft.arrays,
      });
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      throw new KindlingError(
        `There is no memory left to keep this ${id.name}, which takes ${formatBytes(bytesIn(blocks))}. ` +
          'Let go of other models or large variables, and fit or load it again.',
      );
    }
    this.byKey.set(id.$fingerprint, new WeakRef(checkpoint));
    return checkpoint;
  }

  /** Serves the driver. */
  answer(request: CheckpointRequest, heap: Heap): unknown {
    return 'values' in request ? this.copyEarly(request, heap) : this.read(request);
  }

  /** Undefined if the checkpoint is not here. */
  read(request: Exclude<CheckpointRequest, EarlyCopy>): unknown {
    const checkpoint = this.byKey.get(request.key)?.deref();
    const copy = checkpoint && this.copies.get(checkpoint);
    if ('partition' in request) return copy?.blocks[request.partition];
    // Posting a view would clone all of its buffer.
    return copy?.arrays[request.array].slice(request.start, request.end);
  }

  private copyEarly({ key, values }: EarlyCopy, heap: Heap): void {
    const draft = this.drafts.get(key);
    if (!draft) return;
    try {
      for (const [block, value] of values) if (!draft.early.has(block)) draft.early.set(block, draft.save(value, heap));
    } catch (error) {
      // `add` tries again, and knows how much memory is needed.
      if (!(error instanceof RangeError)) throw error;
    }
  }
}
