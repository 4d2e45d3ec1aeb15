// Results computed from a sample are stored under names of their own, so that they never pass for full results.
import { lastSegmentOf, namesPartition, parentOf } from '../core/host/file-names.ts';

/** What part of which source some data is. The full data has none. */
export interface Sample {
  /** Of the full data, and below 1. */
  fraction: number;
  /** The name of the file or saved table. Absent if it is not known, or the data was generated. */
  source?: string;
}

/** Who stores under the name. They differ, so that a search never replaces what the dial's run stored. */
export type Writer = 'sample' | 'trial';

/** As in "10%" or "0.5%". */
export function percentOf(fraction: number): string {
  return `${Number((fraction * 100).toPrecision(10))}%`;
}

/** For a table, a model or a collection: `recs` becomes `recs.sample-10pct`. */
export function sampleName(name: string, fraction: number, writer: Writer = 'sample'): string {
  return `${name}.${writer}-${percentOf(fraction).replace('%', 'pct')}`;
}

const SUFFIX = /\.(?:sample|trial)-(\d+(?:\.\d+)?(?:e-\d+)?)pct\b/gi;

/** Undefined unless it is a sample's name. */
export function fractionInName(name: string): number | undefined {
  const percent = Number([...name.matchAll(SUFFIX)].at(-1)?.[1]);
  return percent > 0 && percent <= 100 ? Number((percent / 100).toPrecision(10)) : undefined;
}

/** `best.sample-10pct.csv` gives `best` and `.sample-10pct.csv`. The second is empty unless it is a sample's name. */
export function splitSampleName(name: string): [stem: string, mark: string] {
  const start = name.search(SUFFIX);
  return start < 0 ? [name, ''] : [name.slice(0, start), name.slice(start)];
}

const EXTENSIONS = /(?<=[^/\\])(\.[a-z\d]+)?(\.gz)?$/i;
/** A file system treats `best/` and `best/.` as `best`. */
const TRAILING_SEPARATORS = /([/\\]\.?)+$/;

/**
 * `best.csv` becomes `best.sample-10pct.csv`. `sales/year=2024` becomes `sales.sample-10pct/year=2024`, since other
 * programs would take a folder within `sales` for more of its rows.
 */
export function sampleFileName(name: string, fraction: number, writer?: Writer): string {
  const path = name.replace(TRAILING_SEPARATORS, '');
  if (namesPartition(name) && /[^./]$/.test(parentOf(path)))
    return `${sampleFileName(`${parentOf(path)}/`, fraction, writer)}/${lastSegmentOf(path)}`;
  return path.replace(EXTENSIONS, (extensions) => sampleName('', fraction, writer) + extensions);
}

/** What is computed from several samples is no larger than the smallest. */
export function smallestOf<S extends Sample>(samples: (S | undefined)[]): S | undefined {
  return samples.reduce((a, b) => (b && (!a || b.fraction < a.fraction) ? b : a), undefined);
}

/** As in "a 10% sample of ratings.csv". */
export function describeSample({ fraction, source }: Sample): string {
  return `a ${percentOf(fraction)} sample${source === undefined ? '' : ` of ${source}`}`;
}

export function describeMark(sample: Sample): string {
  return `From ${describeSample(sample)}`;
}
