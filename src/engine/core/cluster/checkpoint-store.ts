import { KindlingError } from '../common/errors.ts';
import { fingerprint } from '../common/fingerprint.ts';
import { formatBytes } from '../common/format.ts';
import { replaceAll } from '../common/nested-values.ts';
import type { Captured, Checkpoint, CheckpointId, CheckpointRequest, SavedSlice } from '../driver/checkpoint.ts';
import type { Resolved } from '../driver/dataset.ts';
import type { Heap } from '../memory/heap.ts';
import { byteLength, bytesIn, isSlice, type Slice } from '../memory/slice.ts';

interface Copy {
  blocks: unknown[];
  arrays: Uint8Array[];
}

export function newCheckpointId(name: string): CheckpointId {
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
  private readonly byKey = new Map<string, WeakRef<Checkpoint>>();
  private readonly unreachable = new FinalizationRegistry<string>((key) => {
    this.byKey.delete(key);
    this.dropBlocks(key);
  });

  constructor(private readonly dropBlocks: (datasetKey: string) => void) {}

  /** Copies a job's result out of shared memory. That can take longer than a kernel has to answer Stop. */
  add(id: CheckpointId, { outline, blocks }: Resolved<Captured>, heap: Heap, checkStopped: () => void): Checkpoint {
    const checkpoint = { id, outline, partitions: blocks.length };
    this.unreachable.register(checkpoint, id.$fingerprint);
    try {
      this.copies.set(checkpoint, copyOf(blocks, heap, checkStopped));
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

  /** Undefined if the checkpoint is not here. */
  read(request: CheckpointRequest): unknown {
    const checkpoint = this.byKey.get(request.key)?.deref();
    const copy = checkpoint && this.copies.get(checkpoint);
    if ('partition' in request) return copy?.blocks[request.partition];
    // Posting a view would clone all of its buffer.
    return copy?.arrays[request.array].slice(request.start, request.end);
  }
}

function copyOf(blocks: unknown[], heap: Heap, checkStopped: () => void): Copy {
  const arrays: Uint8Array[] = [];
  const arrayAt = new Map<string, number>();
  const save = (slice: Slice): SavedSlice => {
    const length = byteLength(slice);
    const range = `${slice.offset} ${length}`;
    if (!arrayAt.has(range)) {
      checkStopped();
      arrayAt.set(range, arrays.length);
      arrays.push(heap.view({ ...slice, $slice: 'u8', length }).slice());
    }
    return { $saved: slice.$slice, length: slice.length, array: arrayAt.get(range)! };
  };
  return { blocks: replaceAll(blocks, isSlice, save) as unknown[], arrays };
}
