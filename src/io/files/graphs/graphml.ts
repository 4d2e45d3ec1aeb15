import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { Unreadable } from '../input/errors.ts';
import type { Source } from '../input/source.ts';
import { Declarations } from './attributes.ts';
import type { Attributes, GraphDocument } from './document.ts';
import { asText } from './scalars.ts';
import { parseXml, type XmlAttributes } from './xml.ts';

/** Of yEd's drawing details, only the labels are kept. */
export async function parseGraphMl(task: TaskContext, source: Source, graph: GraphDocument): Promise<void> {
  const declared = { node: new Declarations(graph.vertices), edge: new Declarations(graph.edges) };
  const drawingKeys = new Set<string>();
  let key = { id: '', owners: [] as Declarations[] };
  let dataKey = '';
  let graphs = 0;
  // A node may hold a graph.
  const open: { tag: XmlAttributes; declarations: Declarations; attributes: Attributes; hasLabel?: boolean }[] = [];
  const directions: boolean[] = [];

  function declareKey(tag: XmlAttributes): void {
    const { id = '', for: domain = 'all' } = tag;
    if (tag['yfiles.type']) drawingKeys.add(id);
    const owners = (['node', 'edge'] as const)
      .filter((kind) => domain === kind || domain === 'all')
      .map((kind) => declared[kind]);
    key = { id, owners: drawingKeys.has(id) ? [] : owners };
    for (const owner of key.owners) owner.declare(id, tag['attr.name'] ?? id, tag, tag['attr.type']);
  }

  await parseXml(task, source, graph, {
    open(name, tag) {
      if (name === 'key') declareKey(tag);
      else if (name === 'data') dataKey = tag.key ?? '';
      else if (name === 'node' || name === 'edge')
        open.push({ tag, declarations: declared[name], attributes: declared[name].start() });
      else if (name === 'hyperedge')
        throw new Unreadable('it has a hyperedge, but an edge can only join two vertices.');
      else if (name === 'graph') {
        if (open.length === 0 && ++graphs > 1)
          throw new Unreadable('it holds more than one graph. Save each in a file of its own.');
        directions.push(tag.edgedefault ? tag.edgedefault.toLowerCase() !== 'undirected' : (directions.at(-1) ?? true));
        [graph.isDirected] = directions;
      }
    },
    close(name, text, parent) {
      if (name === 'graph') directions.pop();
      if (name === 'default') for (const owner of key.owners) owner.setDefault(key.id, text);
      const element = open.at(-1);
      if (!element) return;
      const { tag, declarations, attributes } = element;
      // A port, and a graph within a node, have data of their own.
      const isOwnData = name === 'data' && (parent === 'node' || parent === 'edge');
      if (isOwnData && !drawingKeys.has(dataKey)) declarations.set(attributes, dataKey, text);
      else if (/^(Node|Edge)Label$/.test(name) && text.trim() !== '' && !element.hasLabel) {
        attributes.set('label', asText(text.trim()));
        element.hasLabel = true;
      } else if (name === 'node') graph.addVertex(open.pop()!.tag.id, attributes);
      else if (name === 'edge') {
        const isDirected = tag.directed === undefined ? directions.at(-1) : /^(true|1)$/i.test(tag.directed);
        graph.addEdge(open.pop()!.tag.source, tag.target, attributes, isDirected);
      }
    },
  });
}
