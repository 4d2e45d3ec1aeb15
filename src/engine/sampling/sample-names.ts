// Results computed from a sample are stored under names of their own, so that they never pass for full results.

/** As in "10%" or "0.5%". */
export function percentOf(fraction: number): string {
  return `${Number((fraction * 100).toPrecision(10))}%`;
}

/** For a table, a model or a collection: `recs` becomes `recs.sample-10pct`. */
export function sampleName(name: string, fraction: number): string {
  return `${name}.sample-${percentOf(fraction).replace('%', 'pct')}`;
}

export function isSampleName(name: string): boolean {
  return /\.sample-[^/\\]+pct\b/.test(name);
}

const EXTENSIONS = /(?<=[^/\\])(\.[a-z\d]+)?(\.gz)?$/i;
/** A file system treats `best/` and `best/.` as `best`. */
const TRAILING_SEPARATORS = /([/\\]\.?)+$/;

/** `best.csv` becomes `best.sample-10pct.csv`. */
export function sampleFileName(name: string, fraction: number): string {
  return name
    .replace(TRAILING_SEPARATORS, '')
    .replace(EXTENSIONS, (extensions) => sampleName('', fraction) + extensions);
}

export function describeMark({ fraction, source }: { fraction: number; source?: string }): string {
  return `From a ${percentOf(fraction)} sample${source === undefined ? '' : ` of ${source}`}`;
}
