// Delimited files that are read together, but differ in their separators or their headers.
import { fingerprint } from '../../../engine/core/common/fingerprint.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import type { Layout } from '../delimited/layout.ts';
import { laterLayouts, layoutOf, layoutsLike } from '../delimited/read-delimited.ts';
import { looksTyped } from '../delimited/sample.ts';
import type { LayoutRequest } from '../delimited/table-start.ts';
import { meansMissing } from '../fields/evidence.ts';
import { excerpt, fileError } from '../input/errors.ts';
import type { Input } from '../input/open.ts';
import type { ReadSettings } from '../rows/read-options.ts';

/** Files with the same separator and header. */
export interface HeaderGroup {
  /** Positions among the input's parts. */
  parts: number[];
  layout: Layout;
  /** One whose rows start on another line than the first's, as after a longer title. */
  shiftedPart?: number;
}

const MAX_NAMES_LISTED = 5;

const READ_APART =
  'Read them one by one and combine them with unionByName, or leave one out with the option pathGlobFilter.';

export function listNames(names: string[]): string {
  return (
    names.slice(0, MAX_NAMES_LISTED).map(excerpt).join(', ') + (names.length > MAX_NAMES_LISTED ? ' and others' : '')
  );
}

/** The names of `layout` that `other` lacks, in any letter case. */
export function namesBeyond(layout: Layout, other: Layout): string[] {
  const known = new Set(other.names.map((name) => name.toLowerCase()));
  return layout.names.filter((name) => !known.has(name.toLowerCase()));
}

export function widestOf(groups: HeaderGroup[]): HeaderGroup {
  return groups.reduce((widest, group) => (group.layout.names.length > widest.layout.names.length ? group : widest));
}

/** Whether a file's first row has words wherever the first file has numbers or dates. */
function startsWithNames(first: Layout, { firstRows: [row = []] }: Layout): boolean {
  const typed = first.columns.filter(({ seemsTyped, field }) => seemsTyped && field < row.length);
  return typed.length > 0 && typed.every(({ field }) => !looksTyped(row[field]) && !meansMissing(row[field]));
}

/** A missing column can be null. But where each of two files has a name that the other lacks, one may be a renaming. */
function checkGroups({ parts }: Input, groups: HeaderGroup[], settings: ReadSettings): void {
  const widest = widestOf(groups);
  const example = parts[widest.parts[0]].name;
  for (const group of groups.filter((other) => other !== widest)) {
    const [extra, lacking] = [namesBeyond(group.layout, widest.layout), namesBeyond(widest.layout, group.layout)];
    const refuse = (why: string): Error => fileError(parts[group.parts[0]].name, `${why}. ${READ_APART}`);
    if (extra.length > 0)
      throw refuse(
        `its header differs from that of ${example}: it has ${listNames(extra)}, and lacks ${listNames(lacking)}`,
      );
    if (!widest.layout.hasHeader && lacking.length > 0)
      throw refuse(`it has no header, and fewer columns than ${example}`);
    const isSameOrder = group.layout.names.join('\n').toLowerCase() === widest.layout.names.join('\n').toLowerCase();
    if (settings.schema?.isComplete && !isSameOrder)
      throw refuse(`its header differs from that of ${example}, and the schema names the columns by their positions`);
  }
}

/** The first file decides whether they all have a header. Usually there is one group. */
export async function groupByHeader(job: Job, input: Input, asked: LayoutRequest): Promise<HeaderGroup[]> {
  const { parts } = input;
  const given = asked.settings;
  // A schema would rename the columns, or miss one that only some of the files have.
  const { schema, ...settings } = given;
  if (schema?.isComplete) settings.header = (await layoutOf(job, input, asked)).hasHeader;
  const request = { ...asked, settings };
  const first = await layoutOf(job, input, request);
  const layouts = [first, ...(await laterLayouts(job, input, request, first))];
  const usual = fingerprint(layouts[0].names);
  const odd = [...parts.keys()].filter((i) => fingerprint(layouts[i].names) !== usual);
  const own =
    odd.length > 0 ? await layoutsLike(job, { ...input, parts: odd.map((i) => parts[i]) }, request, first) : [];
  odd.forEach((part, i) => {
    // Without a header, rows of another length are bad rows.
    const isRagged = !first.hasHeader && own[i].dialect.separator === first.dialect.separator;
    layouts[part] = isRagged ? { ...own[i], names: first.names } : own[i];
  });
  const headed =
    first.hasHeader || given.header === false
      ? -1
      : layouts.findIndex((one, i) => i > 0 && startsWithNames(layouts[0], one));
  if (headed >= 0)
    throw fileError(parts[headed].name, `it seems to have a header, but ${parts[0].name} has none. ${READ_APART}`);

  const byHeader = new Map<string, HeaderGroup>();
  layouts.forEach((layout, part) => {
    const key = fingerprint([layout.dialect.separator, layout.names]);
    const group = byHeader.get(key) ?? { parts: [], layout };
    byHeader.set(key, group);
    group.parts.push(part);
    if (layout.body.line !== group.layout.body.line) group.shiftedPart ??= part;
  });
  const groups = [...byHeader.values()];
  checkGroups(input, groups, given);
  return groups;
}
