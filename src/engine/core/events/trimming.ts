/** Keeps at most `limit` of the records that are `removable`, and gives those it removed. */
export function removeOldest<T>(records: T[], limit: number, removable: (record: T) => boolean): T[] {
  const candidates = records.length > limit ? records.filter(removable) : [];
  const removed = candidates.slice(0, Math.max(0, candidates.length - limit));
  for (const record of removed) records.splice(records.indexOf(record), 1);
  return removed;
}

/** Drops every second record of the older half, so that a chart keeps its whole span. */
export function halveOlder<T>(records: T[]): T[] {
  return records.filter((_, i) => i % 2 === 0 || i > records.length / 2);
}
