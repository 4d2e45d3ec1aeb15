import * as v from 'valibot';
import type { Pass, PassReport } from '../../spark-export/planning/planner.ts';
import { HELPER_NAMES, type Translation } from '../../spark-export/translation.ts';

/** What the main thread asks of a kernel that plans an export. */
export type PlanningRequest =
  { step: 'begin'; pass: Pass } | { step: 'end'; doneCells: string[] } | { step: 'translate' };

const site = v.optional(v.object({ cell: v.string(), line: v.number() }));
const passage = { site, source: v.string() };

export const PASS_REPORT: v.GenericSchema<unknown, PassReport> = v.object({
  differences: v.array(v.object({ site, kind: v.picklist(['step', 'write']) })),
  reachedWrites: v.boolean(),
  actions: v.array(site),
  omissions: v.array(site),
});

export const TRANSLATION: v.GenericSchema<unknown, Translation> = v.object({
  refusals: v.array(v.object({ site, message: v.string() })),
  inputs: v.array(v.string()),
  values: v.array(v.object(passage)),
  outputs: v.array(v.object({ ...passage, name: v.string() })),
  helpers: v.array(v.picklist(HELPER_NAMES)),
});
