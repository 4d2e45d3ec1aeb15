import type { Site } from '../engine/core/common/site.ts';

/**
 * The parts of Support.scala, in order: the other parts that each needs, and whether it has extension methods to
 * import.
 */
export const HELPERS = {
  Launch: { needs: [], addsMethods: false },
  Cells: { needs: [], addsMethods: false },
  ReadDelimited: { needs: ['Cells'], addsMethods: false },
  InputFiles: { needs: ['Cells'], addsMethods: false },
  ReadTyped: { needs: ['Cells'], addsMethods: false },
  Write: { needs: [], addsMethods: false },
  WriteCsv: { needs: ['Write'], addsMethods: false },
  Append: { needs: ['Write'], addsMethods: false },
  Rows: { needs: [], addsMethods: true },
  Numbering: { needs: [], addsMethods: false },
  PropertyGraph: { needs: ['Rows', 'Numbering'], addsMethods: false },
  PageRank: { needs: [], addsMethods: true },
  Components: { needs: [], addsMethods: true },
  Triangles: { needs: [], addsMethods: true },
  Paths: { needs: [], addsMethods: true },
  Factors: { needs: ['Numbering'], addsMethods: false },
} as const;

export type Helper = keyof typeof HELPERS;

export const HELPER_NAMES = Object.keys(HELPERS) as Helper[];

/** Why a notebook cannot be exported as it stands, and what to write instead. */
export interface Refusal {
  site?: Site;
  message: string;
}

/** Scala source, with the place in the notebook that it was translated from. */
export interface Snippet {
  site?: Site;
  source: string;
}

/** A notebook's writes in Scala. It is complete only if there are no refusals. */
export interface Translation {
  refusals: Refusal[];
  /** The names of the files that are read. */
  inputs: string[];
  values: Snippet[];
  /** One that `mayExist` is added to, or left as it is. */
  outputs: (Snippet & { name: string; mayExist: boolean })[];
  helpers: Helper[];
}
