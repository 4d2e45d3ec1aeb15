import { KindlingError } from '../../../engine/core/common/errors.ts';
import { countOf } from '../../../engine/core/common/format.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineOperator } from '../../../engine/core/driver/operator.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import { isInterval, isNumeric } from '../../../engine/data/columns/data-types.ts';
import type { Table, Batch, DataType, Field, Schema } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { degreesOf, type Degrees } from '../../../engine/graph/edges/degrees.ts';
import type { GraphPlan } from '../../../engine/graph/graph.ts';
import { edgesTable, verticesTable } from '../../../engine/graph/operators/tables.ts';
import { textOf } from '../fields/text-of.ts';
import { OWN_PREFIX } from '../graphs/xml.ts';
import { excerpt } from '../input/errors.ts';
import { checkColumns, encodeRows } from './encode.ts';
import { csvHeader, csvRows } from './write-csv.ts';
import { writeParts, type Drafted, type Sections } from './write-parts.ts';

/** A graph, with its vertices and its edges as tables. */
export type GraphInputs = [GraphPlan, Plan<Table>, Plan<Table>];

export function graphInputs(graph: GraphPlan): GraphInputs {
  return [graph, verticesTable([graph], undefined), edgesTable([graph], undefined)];
}

const countIsolated = defineTask('files.countIsolated', (task, { degree }: Degrees) =>
  task.heap.view(degree).reduce((isolated, edges) => isolated + (edges === 0 ? 1 : 0), 0),
);

/** With commas it writes CSV with a header. Otherwise it writes SNAP's format, where all but the edges is a comment. */
export const writeEdgeList = defineOperator(
  'graph.write.edgeList',
  async (
    job,
    inputs: GraphInputs,
    { sep, hasVertexFile, draft }: { sep: string; hasVertexFile: boolean } & Drafted,
  ): Promise<void> => {
    const [{ structure, vertexColumns }, edges] = await Promise.all([job.lower(inputs[0]), job.lower(inputs[2])]);
    if (!hasVertexFile) {
      const count = job.dataset({
        name: 'Count isolated vertices',
        task: countIsolated,
        shared: degreesOf(structure),
        partitions: 1,
      });
      const [isolated] = await job.summarize(count);
      const omitted = [
        vertexColumns.length > 1 && countOf(vertexColumns.length - 1, 'vertex column'),
        isolated > 0 && countOf(isolated, 'vertex without an edge', 'vertices without an edge'),
      ].filter(Boolean);
      if (omitted.length > 0)
        job.notify(
          `The edge list leaves out ${omitted.join(' and ')}. Name a second file for those, as in { vertices: 'vertices.csv' }.`,
        );
    }
    const direction = `# ${structure.directed ? 'Directed' : 'Undirected'} graph\n`;
    // A reader takes CSV to be directed, unless a column named type says otherwise.
    const isDirectionImplied = structure.directed && !edges.schema.some(({ name }) => name.toLowerCase() === 'type');
    const header = csvHeader(edges.schema, sep);
    const fitsInComment = sep !== ',' && !/[\r\n]./s.test(header);
    await writeParts(job, draft!, [
      sep === ',' && isDirectionImplied ? '' : direction,
      fitsInComment ? `# ${header}` : header,
      csvRows(job, edges, sep),
    ]);
  },
);

type XmlFormat = 'gexf' | 'graphml';
type Side = 'node' | 'edge';

const ID_ATTRIBUTES = { node: ['id'], edge: ['source', 'target'] };

// oxlint-disable-next-line no-control-regex -- These are the characters that XML 1.0 forbids.
const FORBIDDEN = /[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/;

function escapeXml(text: string): string {
  if (FORBIDDEN.test(text)) {
    throw new KindlingError(
      `The text ${excerpt(text)} has a control character, which XML cannot hold. Remove it, or write an edge list.`,
    );
  }
  return text.replace(/[&<>"\t\n\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Types that the formats lack are declared as strings, with a note for our own reader. */
function typeAttributes(attribute: string, type: DataType): string {
  const kind =
    type.kind === 'timestamp_ntz' ? 'timestamp' : type.kind === 'binary' || isInterval(type) ? 'string' : type.kind;
  if (kind === 'long' || kind === 'double' || kind === 'boolean' || kind === 'string') return `${attribute}="${kind}"`;
  return `${attribute}="string" ${OWN_PREFIX}:type="${kind === 'date' || kind === 'timestamp' ? kind : 'json'}"`;
}

/** GEXF has a built-in attribute for a label. */
function isLabel(format: XmlFormat, { name, type }: Field): boolean {
  return format === 'gexf' && name === 'label' && type.kind === 'string';
}

const encodeElements = defineTask(
  'files.encodeXml',
  (task, { format, side, schema }: { format: XmlFormat; side: Side; schema: Schema }, batch: Batch) => {
    const ids = ID_ATTRIBUTES[side];
    const weight =
      format === 'gexf' && side === 'edge'
        ? schema.findIndex(({ name, type }) => name === 'weight' && isNumeric(type))
        : -1;
    return encodeRows(task, { schema }, batch, (values: Value[]) => {
      let [tag, content] = ['', ''];
      values.forEach((value, i) => {
        if (value === null) return;
        const text = escapeXml(textOf(value, schema[i].type));
        if (i === weight) tag += ` weight="${text}"`;
        if (i < ids.length || isLabel(format, schema[i])) tag += ` ${ids[i] ?? 'label'}="${text}"`;
        else
          content +=
            format === 'gexf'
              ? `<attvalue for="${side}${i}" value="${text}"/>`
              : `<data key="${side}${i}">${text}</data>`;
      });
      if (content === '') return `<${side}${tag}/>\n`;
      return `<${side}${tag}>${format === 'gexf' ? `<attvalues>${content}</attvalues>` : content}</${side}>\n`;
    });
  },
);

function declarations(format: XmlFormat, side: Side, schema: Schema): string {
  const lines = schema.map((field, i) => {
    if (i < ID_ATTRIBUTES[side].length || isLabel(format, field)) return '';
    const name = escapeXml(field.name);
    return format === 'gexf'
      ? `<attribute id="${side}${i}" title="${name}" ${typeAttributes('type', field.type)}/>\n`
      : `<key id="${side}${i}" for="${side}" attr.name="${name}" ${typeAttributes('attr.type', field.type)}/>\n`;
  });
  return format === 'gexf' ? `<attributes class="${side}">\n${lines.join('')}</attributes>\n` : lines.join('');
}

function elements(job: Job, format: XmlFormat, side: Side, { schema, partitions }: Table): Sections[number] {
  checkColumns(schema, 'XML', { allowsNesting: true });
  const shared = { format, side, schema };
  return job.dataset({ name: `Write the ${side}s`, task: encodeElements, shared, partitions, retention: 'once' })
    .blocks;
}

export const writeXml = defineOperator(
  'graph.write',
  async (job, inputs: GraphInputs, { format, draft }: { format: XmlFormat } & Drafted): Promise<void> => {
    const [graph, vertices, edges] = await Promise.all([
      job.lower(inputs[0]),
      job.lower(inputs[1]),
      job.lower(inputs[2]),
    ]);
    const direction = graph.structure.directed ? 'directed' : 'undirected';
    const own = `xmlns:${OWN_PREFIX}="urn:kindling:1"${vertices.schema[0].type.kind === 'string' ? ` ${OWN_PREFIX}:ids="text"` : ''}`;
    const declared = declarations(format, 'node', vertices.schema) + declarations(format, 'edge', edges.schema);
    const [nodeParts, edgeParts] = [elements(job, format, 'node', vertices), elements(job, format, 'edge', edges)];
    const prolog = '<?xml version="1.0" encoding="UTF-8"?>\n';
    if (format === 'graphml') {
      const start = `${prolog}<graphml xmlns="http://graphml.graphdrawing.org/xmlns" ${own}>\n${declared}<graph edgedefault="${direction}">\n`;
      return writeParts(job, draft!, [start, nodeParts, edgeParts, '</graph>\n</graphml>\n']);
    }
    const start = `${prolog}<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2" ${own}>\n<graph defaultedgetype="${direction}">\n${declared}<nodes>\n`;
    return writeParts(job, draft!, [
      start,
      nodeParts,
      '</nodes>\n<edges>\n',
      edgeParts,
      '</edges>\n</graph>\n</gexf>\n',
    ]);
  },
);
