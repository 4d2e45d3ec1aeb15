import * as v from 'valibot';
import { KindlingError } from '../../../engine/core/common/errors.ts';

// The shapes of nbformat 4. They keep the keys that they do not name, so that saving loses nothing.

const NBFORMAT = 4;

/** Jupyter writes a list of lines, and Kaggle one string. */
const textShape = v.union([v.string(), v.array(v.string())]);
const dictionaryShape = v.record(v.string(), v.unknown());

const cellShape = v.looseObject({
  cell_type: v.string(),
  id: v.optional(v.unknown()),
  metadata: v.nullish(dictionaryShape),
  source: v.nullish(textShape),
  attachments: v.nullish(v.record(v.string(), dictionaryShape)),
  execution_count: v.optional(v.unknown()),
  outputs: v.nullish(v.array(dictionaryShape)),
});

const fileShape = v.looseObject({
  cells: v.array(cellShape),
  metadata: v.nullish(dictionaryShape),
  nbformat: v.literal(NBFORMAT),
  nbformat_minor: v.optional(v.number()),
});

export type JupyterCell = v.InferOutput<typeof cellShape>;
export type JupyterFile = v.InferOutput<typeof fileShape>;
export type JupyterOutput = Record<string, unknown>;

/** A multiline string of the format as one string. Anything else is empty. */
export function textOf(value: unknown): string {
  return v.is(textShape, value) ? [value].flat().join('') : '';
}

/** As Jupyter writes a multiline string. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const conflict = /^<{7} /m.exec(text);
    if (conflict) {
      const line = text.slice(0, conflict.index).split('\n').length;
      throw new KindlingError(`It has a merge conflict at line ${line}. Resolve that first.`);
    }
    if (/^\s*<(!doctype html|html)/i.test(text))
      throw new KindlingError('It is a web page. Download the notebook itself: on GitHub, that is "Raw".');
    if (text.trim() === '') throw new KindlingError('It is empty.');
    throw new KindlingError(
      `It is not JSON, as a Jupyter notebook is (${(error as Error).message}). Save or download it again.`,
    );
  }
}

export function parseJupyterFile(text: string): JupyterFile {
  const json = parseJson(text);
  const { nbformat } = Object(json) as { nbformat?: unknown };
  if (typeof nbformat !== 'number') throw new KindlingError('It is JSON, but no Jupyter notebook: it has no nbformat.');
  if (nbformat !== NBFORMAT) {
    throw new KindlingError(
      `It is in Jupyter's format ${nbformat}, and Kindling reads format ${NBFORMAT}. ` +
        `Convert it with: jupyter nbconvert --to notebook --nbformat ${NBFORMAT}`,
    );
  }
  const { issues } = v.safeParse(fileShape, json, { abortEarly: true });
  // The parsed copy would have its keys in another order.
  if (!issues) return json as JupyterFile;
  throw new KindlingError(`It is a damaged Jupyter notebook, at ${v.getDotPath(issues[0])}. Save it again in Jupyter.`);
}
