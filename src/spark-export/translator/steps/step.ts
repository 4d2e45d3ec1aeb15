import type { Field, Schema } from '../../../engine/data/columns/types.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import type { Code, Listing } from './listing.ts';
import type { Catalog } from '../sql/catalog.ts';
import type { Helper } from '../../translation.ts';
import type { ColumnNames } from '../../../algorithms/recommend/ratings/columns.ts';

export interface GraphShape {
  /** `id` comes first. */
  vertices: Field[];
  /** Without `src` and `dst`. */
  edges: Field[];
}

export interface ModelShape {
  user: Field;
  item: Field;
  names: ColumnNames;
}

/** What the translations of all the plan nodes share. */
export interface TranslationContext {
  job: Job;
  listing: Listing;
  catalog: Catalog;
  graphs: Map<Plan, GraphShape>;
  models: Map<Plan, ModelShape>;
  helpers: Set<Helper>;
  /** The names of the files that are read. */
  inputs: Set<string>;
  /** Whether any expression names a column through its DataFrame, as in `df.col('id')`. */
  hasOwnedColumns: boolean;
}

/** The code of a node that is not relational, with the shape of the table, graph or model that it makes. */
export type Translated = Code & { schema?: Schema; graph?: GraphShape; model?: ModelShape };

/** Translates one plan node, after its inputs. Throws if Spark cannot do the same. */
export type Step = (plan: Plan<never, never>, context: TranslationContext) => Translated | Promise<Translated>;

/** A plan node of this operator. */
export type PlanOf<Build extends (...args: never[]) => Plan> = ReturnType<Build>;
