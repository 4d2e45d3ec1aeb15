import type { TaskContext } from '../../../engine/core/executor/task.ts';
import type { Piece } from '../catalogue/entry.ts';
import { newPieceName } from '../catalogue/file-names.ts';
import type { Destination } from '../catalogue/table-store.ts';
import { checksumOf, type Bytes } from '../coding/kernels.ts';
import { describeFailure, folderOf } from '../nodes/folder.ts';
import type { NodeAddress } from '../nodes/storage-host.ts';

/** Says whether `target` now holds the piece, intact. */
export async function readPiece({ heap }: TaskContext, { at, file, checksum }: Piece, target: Bytes): Promise<boolean> {
  if (!at) return false;
  const isWhole = await folderOf(at)
    .readInto(file, heap.view(target))
    .catch(() => false);
  return isWhole && checksumOf(heap, target) === checksum;
}

export interface Placement {
  /** Undefined where no node was left that would take it. */
  pieces: (Piece | undefined)[];
  /** Why a node refused one, to follow "because". */
  failure: string | undefined;
}

/**
 * Puts each of `contents` on a node of its own, as a new file, and reads it back. They take the destination's nodes
 * in order, and one that a node refuses goes to the next that is spare.
 */
export async function placePieces(task: TaskContext, destination: Destination, contents: Bytes[]): Promise<Placement> {
  const spare = [...destination.nodes];
  let failure: string | undefined;

  async function write(at: NodeAddress, bytes: Bytes, copy: Bytes): Promise<Piece> {
    const file = newPieceName(destination.key, destination.sequence);
    const piece = { file, checksum: checksumOf(task.heap, bytes), node: at.name };
    await folderOf(at).create(file, task.heap.view(bytes));
    if (await readPiece(task, { ...piece, at }, copy)) return piece;
    throw new Error(`${at.name} did not give back what was written to it`);
  }

  async function place(bytes: Bytes, copy: Bytes): Promise<Piece | undefined> {
    for (let node = spare.shift(); node; node = spare.shift()) {
      try {
        return await write(node, bytes, copy);
      } catch (error) {
        failure ??= describeFailure(error);
      }
    }
    return undefined;
  }

  task.checkCancelled();
  // Nothing may throw once the writes have begun, or they would outlive the task's memory.
  const copies = contents.map(({ length }) => task.allocate('u8', length));
  const pieces = await Promise.all(contents.map((bytes, i) => place(bytes, copies[i])));
  task.free(copies);
  return { pieces, failure };
}
