import type { TaskContext } from '../../../engine/core/executor/task.ts';
import type { Source } from '../input/source.ts';
import { Declarations, typedValue } from './attributes.ts';
import { CHANGES_OVER_TIME, type Attributes, type GraphDocument } from './document.ts';
import { asDouble, asText } from './scalars.ts';
import { OWN_PREFIX, parseXml, type XmlAttributes } from './xml.ts';

function colorOf({ hex, r = '0', g = '0', b = '0' }: XmlAttributes): string {
  return hex ?? `#${[r, g, b].map((part) => Number(part).toString(16).padStart(2, '0')).join('')}`;
}

function setDouble(attributes: Attributes, name: string, text: string | undefined): void {
  const value = text === undefined ? undefined : typedValue(name, 'double', text);
  if (value !== undefined && (attributes.get(name) ?? null) === null)
    attributes.set(name, typeof value === 'number' ? asDouble(value) : value);
}

/** Gephi's format. A vertex's position, size and colour become the columns x, y, z, size and color. */
export async function parseGexf(task: TaskContext, source: Source, graph: GraphDocument): Promise<void> {
  const declared = { node: new Declarations(graph.vertices), edge: new Declarations(graph.edges) };
  // Attributes of the whole graph have no place in the tables.
  let declaring: { declarations?: Declarations; id: string } = { id: '' };
  let hasDefaultWeight = true;
  // Nodes may nest.
  const open: { tag: XmlAttributes; declarations: Declarations; attributes: Attributes }[] = [];

  function openInElement(name: string, tag: XmlAttributes, { declarations, attributes }: (typeof open)[number]): void {
    if (name === 'attvalue') declarations.set(attributes, tag.for ?? tag.id ?? '', tag.value ?? '');
    else if (name === 'position') for (const axis of ['x', 'y', 'z']) setDouble(attributes, axis, tag[axis]);
    else if (name === 'size' || name === 'thickness') setDouble(attributes, name, tag.value);
    else if (name === 'color' && !attributes.has(name)) attributes.set(name, colorOf(tag));
  }

  await parseXml(task, source, graph, {
    open(name, tag) {
      if (tag.start ?? tag.end ?? tag.startopen ?? tag.endopen ?? tag.timestamp ?? tag.timestamps ?? tag.intervals)
        graph.warnings.add(CHANGES_OVER_TIME);
      if (name === 'gexf') hasDefaultWeight = tag[`xmlns:${OWN_PREFIX}`] === undefined;
      else if (name === 'graph') graph.isDirected = tag.defaultedgetype?.toLowerCase() === 'directed';
      else if (name === 'attributes')
        declaring = {
          declarations: tag.class === 'edge' ? declared.edge : tag.class === 'graph' ? undefined : declared.node,
          id: '',
        };
      else if (name === 'attribute') {
        declaring.id = tag.id ?? '';
        declaring.declarations?.declare(declaring.id, tag.title ?? declaring.id, tag, tag.type);
      } else if (name === 'node' || name === 'edge') {
        const attributes = declared[name].start();
        for (const own of ['label', 'kind', 'pid']) if (tag[own] !== undefined) attributes.set(own, asText(tag[own]));
        const parent = open.at(-1)?.tag.id;
        if (name === 'node' && parent !== undefined) attributes.set('pid', asText(parent));
        open.push({ tag, declarations: declared[name], attributes });
      } else if (open.length > 0) openInElement(name, tag, open[open.length - 1]);
    },
    close(name, text) {
      if (name === 'default') declaring.declarations?.setDefault(declaring.id, text);
      if (name !== 'node' && name !== 'edge') return;
      const { tag, attributes } = open.pop()!;
      if (name === 'node') return graph.addVertex(tag.id, attributes);
      setDouble(attributes, 'weight', tag.weight);
      const isDirected = tag.type === undefined ? undefined : tag.type.toLowerCase() === 'directed';
      graph.addEdge(tag.source, tag.target, attributes, isDirected);
    },
  });
  // Gephi leaves out a weight of 1.
  if (hasDefaultWeight) graph.edges.fillIn('weight', 1);
}
