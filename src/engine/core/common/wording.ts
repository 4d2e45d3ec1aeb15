// Messages are in English, so their numbers are too, whatever the machine's locale.

export function formatCount(count: number): string {
  return count.toLocaleString('en-US');
}

/** As in "1 row" and "5,366 rows". */
export function countOf(count: number, singular: string, plural = `${singular}s`): string {
  return `${formatCount(count)} ${count === 1 ? singular : plural}`;
}

/** At most `longest` characters, the last of which says if some are missing. */
export function clip(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest - 1)}…` : text;
}
