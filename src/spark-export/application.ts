/** What an export makes of a notebook. */
interface Files {
  /** The text of each file, by its path. */
  files: Record<string, string>;
  /** The one that holds the notebook's steps. */
  mainFile: string;
  /** The names of the files that the notebook reads, and of those that it writes. */
  inputs: string[];
  outputs: string[];
  /** The outputs that must not be there before the job. */
  newOutputs: string[];
}

export interface ScalaApplication extends Files {
  language: 'scala';
}

/** Its inputs and outputs are only those that the program spells out. */
export interface PythonApplication extends Files {
  language: 'python';
  /** Every constant text in it, among which are the parts of computed paths. */
  texts: string[];
  /** Each cell, with the line of the main file at which it starts. */
  cellStarts: { cell: string; line: number }[];
}

export type Application = ScalaApplication | PythonApplication;
