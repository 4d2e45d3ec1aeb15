import type { Range } from '../../../engine/data/columns/partitioning.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { subslice } from '../../../engine/core/memory/slice.ts';
import { FLOAT_BYTES, kernelsOf } from '../kernels.ts';
import type { ItemParameters } from './parameters.ts';
import type { Pass } from './pass.ts';

interface MergeInput {
  passes: Pass[];
  items: ItemParameters;
  nextItems: ItemParameters;
  stride: number;
  learningRate: number;
}

/**
 * Makes one item of its copies. Adding up their changes is right for an item with a few ratings, and makes a popular
 * one overshoot and diverge, since each copy has already gone all the way; averaging is safe, and learns slowly. So the
 * sum is scaled to the progress that a single pass over all the item's ratings would have made. The y of all items move
 * together and soon go all the way, so they are always averaged.
 */
export const mergeTask = defineTask('svd.merge', (task, input: MergeInput, { start, end }: Range) => {
  const { passes, items, nextItems, stride, learningRate } = input;
  const { heap } = task;
  const kernels = kernelsOf(heap);
  const rowBytes = stride * FLOAT_BYTES;
  const progressOf = (steps: number): number => (learningRate * steps) / (1 + learningRate * steps);
  const counts = passes.map((pass) => heap.view(pass.ratingsOfItem));
  const copyBiases = passes.map((pass) => heap.view(pass.items.biases));
  const [biases, nextBiases] = [heap.view(items.biases), heap.view(nextItems.biases)];
  for (const slice of [nextItems.factors, nextItems.implied]) heap.clear(subslice(slice, start * stride, end * stride));
  for (let item = start; item < end; item++) {
    let ratings = 0;
    let progress = 0;
    for (const ofCopy of counts) {
      ratings += ofCopy[item];
      progress += progressOf(ofCopy[item]);
    }
    const weight = progress > 0 ? progressOf(ratings) / progress : 0;
    const at = item * rowBytes;
    let oldWeight = 1;
    let bias = 0;
    for (let p = 0; p < passes.length; p++) {
      if (counts[p][item] === 0) continue;
      const { factors, implied } = passes[p].items;
      kernels.addScaled(nextItems.factors.offset + at, weight, factors.offset + at, rowBytes);
      kernels.addScaled(nextItems.implied.offset + at, counts[p][item] / ratings, implied.offset + at, rowBytes);
      bias += weight * copyBiases[p][item];
      oldWeight -= weight;
    }
    kernels.addScaled(nextItems.factors.offset + at, oldWeight, items.factors.offset + at, rowBytes);
    nextBiases[item] = bias + oldWeight * biases[item];
  }
  task.rows = end - start;
});
