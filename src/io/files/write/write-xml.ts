import { isNumeric } from '../../../engine/data/columns/data-types.ts';
import type { Batch, DataType, Field, Schema, Table } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { KindlingError } from '../../../engine/core/common/errors.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { defineOperator } from '../../../engine/core/plan/plan.ts';
import { excerpt } from '../faults.ts';
import { OWN_PREFIX } from '../graphs/xml.ts';
import { checkColumns } from './check-columns.ts';
import { encodeRows, type FileParts } from './encode-text.ts';
import type { GraphInputs } from './graph-inputs.ts';
import { textOf } from './text-of.ts';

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
function typeAttributes(attribute: string, { kind }: DataType): string {
  if (kind === 'long' || kind === 'double' || kind === 'boolean' || kind === 'string') return `${attribute}="${kind}"`;
  return `${attribute}="string" ${OWN_PREFIX}:type="${kind === 'date' || kind === 'timestamp' ? kind : 'json'}"`;
}

/** GEXF has a place of its own for a label. */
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
    return encodeRows(task, schema, batch, (values: Value[]) => {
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

function elements(job: Job, format: XmlFormat, side: Side, { schema, partitions }: Table): FileParts {
  checkColumns(schema, 'XML', { allowsNesting: true });
  return [
    ...job.dataset({ name: `Write the ${side}s`, task: encodeElements, shared: { format, side, schema }, partitions })
      .blocks,
  ];
}

export const writeXml = defineOperator(
  'graph.write',
  async (job, inputs: GraphInputs, { format }: { format: XmlFormat }): Promise<FileParts> => {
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
      return [start, ...nodeParts, ...edgeParts, '</graph>\n</graphml>\n'];
    }
    const start = `${prolog}<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2" ${own}>\n<graph defaultedgetype="${direction}">\n${declared}<nodes>\n`;
    return [start, ...nodeParts, '</nodes>\n<edges>\n', ...edgeParts, '</edges>\n</graph>\n</gexf>\n'];
  },
);
