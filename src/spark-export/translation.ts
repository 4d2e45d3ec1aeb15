import type { Site } from '../engine/core/common/site.ts';
import type { Helper } from './helpers.ts';

/** Why a notebook cannot be exported as it stands, and what to write instead. */
export interface Refusal {
  site?: Site;
  message: string;
}

/** A piece of Scala, with the place in the notebook that it stands for. */
export interface Passage {
  site?: Site;
  source: string;
}

/** A notebook's writes in Scala. It is whole only if there are no refusals. */
export interface Translation {
  refusals: Refusal[];
  /** The names of the files that are read. */
  inputs: string[];
  values: Passage[];
  outputs: (Passage & { name: string })[];
  helpers: Helper[];
}
