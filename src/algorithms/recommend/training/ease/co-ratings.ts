import type { Block } from '../../../../engine/core/driver/dataset.ts';
import type { Planner, Procedure } from '../../../../engine/core/driver/job.ts';
import { defineTask } from '../../../../engine/core/executor/task.ts';
import { subslice, type Slice } from '../../../../engine/core/memory/slice.ts';
import { viewBlock, type RatingBlock, type Ratings } from '../../ratings/ratings.ts';
import { TopItems } from '../../scoring/top-items.ts';
import type { EaseWeights, FactorWeights } from '../../scoring/weights.ts';
import { trainPopularity } from '../baselines.ts';
import { assignBands, TILE, TILE_AREA, tiledLength, tileOf, type TiledMatrix } from './tiles.ts';

const TIE_BREAK_SCALE = 1e-6;

type Slots = Pick<EaseWeights, 'itemOfSlot' | 'slotOfItem' | 'tieBreaks'>;

interface CoRatings {
  slots: Slots;
  /** XᵀX: how many users rated both of two slots' items. */
  counts: TiledMatrix;
}

/** Gives the `slotCount` most-rated items a slot each, and counts their common users, in O(Σ ratings of a user²). */
export function coRatingsOf(planner: Planner, ratings: Ratings, slotCount: number): Block<CoRatings> {
  return planner.procedure('Co-ratings', countCoRatings, { ratings, slotCount }, 'job');
}

async function countCoRatings(
  procedure: Procedure,
  { ratings, slotCount }: { ratings: Ratings; slotCount: number },
): Promise<CoRatings> {
  const [slots] = await procedure.stage({
    name: 'Choose the most-rated items',
    task: slotsTask,
    shared: { popularity: trainPopularity(procedure, ratings), slotCount },
    partitions: 1,
  });
  const lists = await procedure.stage({
    name: "List users' items",
    task: listTask,
    shared: slots,
    partitions: ratings.byUser,
  });
  const bands = Math.ceil(slotCount / TILE);
  const counts = { bands, entries: procedure.allocate('f32', tiledLength(bands)) };
  const partitions = assignBands(bands);
  await procedure.stage({ name: 'Count co-ratings', task: countTask, shared: { lists, counts }, partitions });
  return { slots, counts };
}

const slotsTask = defineTask(
  'ease.slots',
  (task, { popularity, slotCount }: { popularity: FactorWeights; slotCount: number }): Slots => {
    const { heap } = task;
    const shares = popularity.biases.items;
    const slots = {
      itemOfSlot: task.allocate('i32', slotCount),
      slotOfItem: task.allocate('i32', shares.length),
      tieBreaks: task.allocate('f32', shares.length),
    };
    // Slots are ordered by id. Ordered by popularity, most of the counting would fall to the first band's task.
    const chosen = new TopItems(heap, slotCount).pick(shares).sort();
    heap.view(slots.itemOfSlot).set(chosen);
    const slotOfItem = heap.view(slots.slotOfItem).fill(-1);
    chosen.forEach((item, slot) => (slotOfItem[item] = slot));
    heap.view(slots.tieBreaks).set(heap.view(shares).map((share) => share * TIE_BREAK_SCALE));
    return slots;
  },
);

/** Each user's slots, ascending and once each. */
interface SlotLists {
  offsets: Slice<'i32'>;
  slots: Slice<'u16'>;
}

const listTask = defineTask('ease.list', (task, { itemOfSlot, ...shared }: Slots, block: RatingBlock): SlotLists => {
  const { heap } = task;
  const lists = { offsets: task.zeros('i32', block.rows + 1), slots: task.allocate('u16', block.others.length) };
  const [ends, slots] = [heap.view(lists.offsets).subarray(1), heap.view(lists.slots)];
  const [offsets, items] = viewBlock(heap, block);
  const slotOfItem = heap.view(shared.slotOfItem);
  const lastRowOfSlot = new Int32Array(itemOfSlot.length).fill(-1);
  let length = 0;
  for (let row = 0; row < block.rows; row++) {
    const start = length;
    for (let i = offsets[row]; i < offsets[row + 1]; i++) {
      const slot = slotOfItem[items[i]];
      if (slot < 0 || lastRowOfSlot[slot] === row) continue;
      lastRowOfSlot[slot] = row;
      slots[length++] = slot;
    }
    slots.subarray(start, length).sort();
    ends[row] = length;
  }
  task.rows = items.length;
  return { offsets: lists.offsets, slots: subslice(lists.slots, 0, length) };
});

const countTask = defineTask(
  'ease.count',
  (task, { lists, counts }: { lists: SlotLists[]; counts: TiledMatrix }, bands: number[]) => {
    const { heap } = task;
    for (const band of bands) {
      const width = (counts.bands - band) * TILE;
      const scratch = task.zeros('i32', TILE * width);
      const rows = heap.view(scratch);
      for (const { offsets, slots } of lists) {
        task.checkCancelled();
        countBand(rows, band * TILE, heap.view(offsets), heap.view(slots));
      }
      const tiles = heap.view({ ...tileOf(counts, band, band), length: TILE * width });
      for (let i = 0; i < TILE; i++) {
        for (let j = 0; j < width; j++)
          tiles[Math.floor(j / TILE) * TILE_AREA + i * TILE + (j % TILE)] = rows[i * width + j];
      }
      task.free(scratch);
    }
  },
);

/** Adds some users to the band's rows, which start at the column `firstSlot`. */
function countBand(rows: Int32Array, firstSlot: number, offsets: Int32Array, slots: Uint16Array): void {
  const width = rows.length / TILE;
  for (let user = 0; user + 1 < offsets.length; user++) {
    const end = offsets[user + 1];
    let first = offsets[user];
    for (let high = end; first < high;) {
      const middle = (first + high) >>> 1;
      if (slots[middle] < firstSlot) first = middle + 1;
      else high = middle;
    }
    for (let i = first; i < end && slots[i] < firstSlot + TILE; i++) {
      const row = (slots[i] - firstSlot) * width - firstSlot;
      for (let j = first; j < end; j++) rows[row + slots[j]]++;
    }
  }
}
