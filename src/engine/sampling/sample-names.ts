// The names under which what is made from a sample lives, so that it can never pass for the full result.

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
/** A disk takes `best/` and `best/.` for `best`. */
const IDLE_ENDING = /([/\\]\.?)+$/;

/** `best.csv` becomes `best.sample-10pct.csv`. */
export function sampleFileName(name: string, fraction: number): string {
  return name.replace(IDLE_ENDING, '').replace(EXTENSIONS, (extensions) => sampleName('', fraction) + extensions);
}

export function describeMark({ fraction, source }: { fraction: number; source?: string }): string {
  return `From a ${percentOf(fraction)} sample${source === undefined ? '' : ` of ${source}`}`;
}
