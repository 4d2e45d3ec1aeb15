// Turns the plans behind a notebook's writes into Scala. It runs on the driver, which alone can learn a file's columns.
import { CancelledError, KindlingError } from '../../engine/core/common/errors.ts';
import { findAll } from '../../engine/core/common/nested-values.ts';
import type { Job } from '../../engine/core/driver/job.ts';
import { defineOperator } from '../../engine/core/driver/operator.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { postOrder } from '../../engine/core/plan/traversal.ts';
import { checkColumns } from '../../io/files/write/check-columns.ts';
import { scalaCall, scalaString } from '../text/scala.ts';
import type { Refusal, Translation } from '../translation.ts';
import { Catalog } from './sql/catalog.ts';
import { CLEANING_STEPS } from './steps/cleaning.ts';
import { DATAFRAME_STEPS, translateRelational } from './steps/dataframe.ts';
import { GRAPH_STEPS } from './steps/graphs.ts';
import { Listing } from './steps/listing.ts';
import { MODEL_STEPS } from './steps/models.ts';
import { SOURCE_STEPS, stemOf } from './steps/sources.ts';
import type { TranslationContext } from './steps/step.ts';
import { adviceFor, refuseFunctions } from './unsupported.ts';

const RELATIONAL_STEPS = new Map(Object.entries({ ...DATAFRAME_STEPS, ...CLEANING_STEPS }));
const OTHER_STEPS = new Map(Object.entries({ ...SOURCE_STEPS, ...GRAPH_STEPS, ...MODEL_STEPS }));
const WRITERS = new Set(['write.csv', 'write.json', 'write.parquet']);

async function translateNode(plan: Plan, context: TranslationContext): Promise<void> {
  const relational = RELATIONAL_STEPS.get(plan.operator);
  if (relational) return context.listing.add(plan, await translateRelational(plan, relational, context));
  const { schema, graph, model, ...code } = await OTHER_STEPS.get(plan.operator)!(plan as Plan<never, never>, context);
  if (schema) context.catalog.addSource(plan, schema);
  if (graph) context.graphs.set(plan, graph);
  if (model) context.models.set(plan, model);
  // A model is always cached, so it needs no `.cache()`.
  context.listing.add(plan, code, plan.cached && !model);
}

function translateWrite(
  { operator, inputs: [table], options }: Plan,
  name: string,
  { catalog, listing, helpers }: TranslationContext,
): string {
  const isCsv = operator === 'write.csv';
  const schema = catalog.schemaOf(table);
  checkColumns(schema, isCsv ? 'delimited text' : 'Spark', { allowsNesting: !isCsv });
  const names = schema.map((field) => field.name.toLowerCase());
  const twice = schema.find((_, i) => names.indexOf(names[i]) < i);
  if (twice)
    throw new KindlingError(
      `Spark cannot write "${twice.name}" beside a name that differs only in letter case. Rename one.`,
    );
  const args = [scalaString(name), listing.valueOf(table, stemOf(name))];
  if (!isCsv) return scalaCall(operator.replace('write', 'Write'), args);
  const { sep, header } = options as { sep: string; header: boolean };
  helpers.add('WriteCsv');
  return scalaCall('WriteCsv', args, {
    sep: sep === ',' ? undefined : scalaString(sep),
    header: header ? undefined : 'false',
  });
}

export interface TranslationRequest {
  /** The name of each write's file. */
  names: string[];
  /** The notebook's variables and views, by the id of the plan that each holds. */
  variables: Map<number, string>;
}

async function translateWrites(
  job: Job,
  writes: Plan[],
  { names, variables }: TranslationRequest,
): Promise<Translation> {
  const nodes = postOrder(writes);
  const uses = new Map<Plan, number>();
  for (const input of nodes.flatMap(({ inputs }) => inputs)) uses.set(input, (uses.get(input) ?? 0) + 1);
  const isOwned = (part: object): part is object => 'origin' in part && typeof part.origin === 'number';
  const context: TranslationContext = {
    job,
    listing: new Listing(variables, (plan) => uses.get(plan)! > 1),
    catalog: new Catalog(job),
    graphs: new Map(),
    models: new Map(),
    helpers: new Set(['Launch']),
    inputs: new Set(),
    hasOwnedColumns: nodes.some(({ options }) => findAll(options, isOwned).length > 0),
  };
  const refusals: Refusal[] = [];
  const outputs: Translation['outputs'] = [];
  const done = new Set<Plan>();
  for (const plan of nodes) {
    const { operator, inputs, site } = plan;
    const isKnown = [RELATIONAL_STEPS, OTHER_STEPS, WRITERS].some((known) => known.has(operator));
    const own = isKnown ? refuseFunctions(plan) : [{ site, message: adviceFor(plan) }];
    refusals.push(...own);
    // A node with a refused input cannot be analysed, since that input's columns are unknown.
    if (own.length > 0 || !inputs.every((input) => done.has(input))) continue;
    try {
      const name = names[writes.indexOf(plan)];
      if (WRITERS.has(operator)) outputs.push({ name, site, source: translateWrite(plan, name, context) });
      else await translateNode(plan, context);
      done.add(plan);
    } catch (error) {
      if (!(error instanceof KindlingError) || error instanceof CancelledError) throw error;
      refusals.push({ site: error.details.site ?? site, message: error.message });
    }
  }
  const { listing, inputs, helpers } = context;
  return { refusals, inputs: [...inputs], values: listing.declarations(), outputs, helpers: [...helpers] };
}

export const translate = defineOperator('Export for Spark', translateWrites);
