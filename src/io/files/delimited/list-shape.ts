// Refuses text that is not the list of edges or ratings that it would be read as, and says how to read it.
import { excerpt, fileError, inFile } from '../input/errors.ts';
import {
  isMetis,
  refuseLabelledMatrix,
  refuseOtherShapes,
  ROW_FOR_EACH_EDGE,
  type FirstRows,
} from '../rows/other-shapes.ts';
import { areKeysChosen } from '../rows/roles.ts';
import { COMMENT_LINE, firstLines, sampleRecords, textOf, type Head, type SampledRecord } from './sample.ts';
import type { Dialect } from './scanner.ts';
import type { LayoutRequest, TableStart } from './table-start.ts';

const MAX_COUNT_LINES = 2;

/** Refuses the formats whose lines are of several kinds, so that no separator fits them. */
export function refuseGraphFormats(head: Head, { purpose, settings }: LayoutRequest): void {
  if (purpose !== 'edges' || settings.comment !== undefined) return;
  const text = textOf(head);
  const opening = firstLines(text, 2);
  // NetworkX starts its adjacency lists, and no other format, with the command and the time.
  if (opening[0]?.startsWith('#') && opening[1]?.startsWith('# GMT '))
    throw fileError(head.name, `this is an adjacency list of NetworkX. ${ROW_FOR_EACH_EDGE}`);
  // NetworkX's multiline form has a vertex and its degree, and then a line for each neighbour.
  if (/^\S+ \d+$/.test(firstLines(text, 1, COMMENT_LINE)[0] ?? '') && /^[^\s#%]\S* \{.*\}$/m.test(text))
    throw fileError(head.name, `this is a multiline adjacency list. ${ROW_FOR_EACH_EDGE}`);
  // DIMACS has comments that start with `c`, a line `p` that states the problem, and then a line for each edge.
  const [problem] = firstLines(text, 1, /^([#%]|c(\s|$))/);
  if (!/^p\s+[a-z]+\s+\d+\s+\d+\s*$/i.test(problem ?? '')) return;
  const mark = /^[ae\d]/m.exec(text)?.[0];
  const options = `${mark === 'a' || mark === 'e' ? 'src: 1, dst: 2' : 'src: 0, dst: 1'}, directed: ${mark === 'a'}`;
  throw fileError(
    head.name,
    `this is a graph in the format of DIMACS. Read its edges with { comment: 'cpn', ${options} }. That leaves out vertices without edges.`,
  );
}

/** Counts of vertices and edges above the edges, on lines of another width than theirs. */
function refuseCountLines({ name }: Head, records: SampledRecord[]): void {
  const width = records.at(-1)?.fields.length ?? 0;
  const count = records.findLastIndex(({ fields }) => fields.length !== width) + 1;
  const counts = records.slice(0, count);
  if (count === 0 || count > MAX_COUNT_LINES || records.length - count < 2 || width < 2) return;
  const areCounts = ({ fields }: SampledRecord): boolean =>
    fields.length <= (count === 1 ? 3 : 1) && fields.every((text) => /^\d+$/.test(text));
  if (!counts.every(areCounts)) return;
  const [{ fields, line }] = counts;
  throw fileError(
    name,
    `${excerpt(fields.join(' '))} is not like the rows beneath. If it counts the vertices or edges, skip it with { skipRows: ${records[count].line - 1} }.`,
    line,
  );
}

export function checkListShape(
  head: Head,
  dialect: Dialect,
  { header, names, body, width }: TableStart,
  { purpose, settings, hasSizeLine }: LayoutRequest,
): void {
  if (dialect.endsInDictionary) {
    if (width === 3) return;
    const cause =
      'each line should have two vertices and a dictionary, but the names of the vertices hold the separator.';
    throw fileError(head.name, `${cause} Write it again with delimiter='\\t'.`, body.line);
  }
  if ((purpose !== 'edges' && purpose !== 'ratings') || hasSizeLine || areKeysChosen(purpose, settings)) return;
  const records = sampleRecords({ ...head, ...(header ?? body) }, dialect);
  const rest = records.length > 0 ? sampleRecords({ ...head, ...records.at(-1)!.next }, dialect, 1) : [];
  const filled = Math.max(...records.map(({ filledCount }) => filledCount));
  const sample: FirstRows = {
    rows: records.map(({ fields }) => fields.slice(0, filled)),
    isWhole: head.isFinal && rest.length === 0,
  };
  if (purpose === 'edges' && records.length > 0) inFile(head.name, () => refuseLabelledMatrix(sample));
  if (names || settings.schema?.isComplete) return;
  if (purpose === 'edges' && !isMetis(sample)) refuseCountLines(head, records);
  inFile(head.name, () => refuseOtherShapes(purpose, sample));
}
