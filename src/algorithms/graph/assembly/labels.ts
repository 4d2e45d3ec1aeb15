import { WORD, wordAt } from '../../../engine/core/memory/assembly/arrays';

/** Lowers `least[label]` to each of the vertices `first` up to `last` that has the label. Tasks may run at once. */
export function findLeastMembers(first: usize, last: usize, labels: usize, least: usize): void {
  for (let vertex = first; vertex < last; vertex++) {
    const entry = least + wordAt(labels, vertex) * WORD;
    for (let known = wordAt(entry, 0); vertex < known; known = wordAt(entry, 0))
      atomic.cmpxchg<u32>(entry, known, vertex);
  }
}

/** Sets `names[v]` to `ids[namers[labels[v]]]`, or to `ids[labels[v]]` if `namers` is 0. An id has `width` bytes. */
export function nameGroups(
  first: usize,
  last: usize,
  width: usize,
  labels: usize,
  namers: usize,
  ids: usize,
  names: usize,
): void {
  for (let vertex = first; vertex < last; vertex++) {
    const label = wordAt(labels, vertex);
    const id = ids + width * (namers ? wordAt(namers, label) : label);
    const name = names + width * vertex;
    if (width === 4) store<u32>(name, load<u32>(id));
    else if (width === 8) store<u64>(name, load<u64>(id));
    else store<u8>(name, load<u8>(id));
  }
}
