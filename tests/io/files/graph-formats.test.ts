// What the formats define, and what NetworkX, igraph, SciPy, graph-tool, yEd and Gephi write in them.
import { describe, expect, test } from 'vitest';
import { detectFormat } from '../../../src/io/files/input/format.ts';
import { useSpark } from '../../support/spark.ts';

const { spark, addFile, notices } = useSpark();
let files = 0;
const graph = (content, options?) => spark.read.graph(addFile(`graph-${++files}`, content), options);
const edgesOf = async (g) => (await g.edges.collect()).map((edge) => Object.values(edge).join(' ')).sort();

describe('XML', () => {
  const xml = (encoding: string, id: string) =>
    `<?xml version="1.0" encoding="${encoding}"?><graphml><graph><node id="${id}"/></graph></graphml>`;
  const utf16 = () => Buffer.from(`\uFEFF${xml('UTF-16', 'Zoë €')}`, 'utf16le');

  test.each([
    ['its declaration', Buffer.from(xml('windows-1252', 'Zo\xeb \x80'), 'latin1'), {}],
    ['its mark', utf16(), {}],
    ['its mark, high byte first', utf16().swap16(), {}],
    ['a declaration that cannot be right', xml('utf-16', 'Zoë €'), {}],
    ['the option', Buffer.from(xml('ISO-8859-2', 'Zo\xeb \xa4'), 'latin1'), { encoding: 'iso-8859-15' }],
  ])('is decoded by %s', async (_, content, options) => {
    expect(await graph(content, options).vertices.collect()).toEqual([{ id: 'Zoë €' }]);
  });

  test('an unknown encoding is named', async () => {
    await expect(graph(xml('EBCDIC', 'a')).numEdges()).rejects.toThrow(/declares the encoding "EBCDIC"/);
  });
});

test.each([
  ['double', '0x1.8p+1', 3],
  ['double', '-0x1.999999999999ap-4', -0.1],
  ['float', '0x0.0000000000001p-1022', Number.MIN_VALUE],
  ['double', '-INF', -Infinity],
  ['double', 'nan', NaN],
  ['double', '100000000000000000001', 1e20],
  ['long', '1180591620717411303425', '1180591620717411303425'],
  ['boolean', 'True', true],
  ['vector_float', '0x1p+0, 0x1.4p+1', [1, 2.5]],
  ['string', ' 007 ', ' 007 '],
])("GraphML's %s %s", async (type, text, value) => {
  const g = graph(`<graphml><key id="k" for="node" attr.name="v" attr.type="${type}"/>
<graph><node id="a"><data key="k">${text}</data></node></graph></graphml>`);
  expect(await g.vertices.collect()).toEqual([{ id: 'a', v: value }]);
});

test("yEd's labels are found, and a group's graph keeps its own data and direction", async () => {
  const g = graph(`<graphml xmlns:y="y"><key id="d" for="node" yfiles.type="nodegraphics"/><key id="g" for="graph"/>
<graph edgedefault="directed"><node id="n0"><data key="d">
<y:NodeLabel>Group<y:LabelModel><y:SmartNodeLabelModel/></y:LabelModel></y:NodeLabel><y:NodeLabel>Folder 1</y:NodeLabel></data>
<graph edgedefault="undirected"><data key="g">x</data><node id="n1"/><edge source="n0" target="n1"/></graph>
</node></graph></graphml>`);
  expect(await g.vertices.collect()).toEqual([
    { id: 'n0', label: 'Group' },
    { id: 'n1', label: null },
  ]);
  expect(await g.isDirected()).toBe(false);
});

test("GML's entities, numbers and lists", async () => {
  const g = graph(`graph [
node [ id 0 label "Ren&eacute;e &#38;amp; &#x1F600; &Omega; &nope; R&D" x -INF n +5 l "_networkx_list_start" l 1 ]
node [ id 1 label "" x 1.E-07 n 6 l "[]" ] ]`);
  expect(await g.vertices.collect()).toEqual([
    { id: 0, label: 'Renée &amp; 😀 Ω &nope; R&D', x: -Infinity, n: 5, l: [1] },
    { id: 1, label: '', x: 1e-7, n: 6, l: [] },
  ]);
});

test("Gephi's GML gives edges their own direction", async () => {
  const g = graph('graph [ edge [ source 1 target 2 directed 1 ] edge [ source 2 target 3 directed 0 ] ]');
  expect(await edgesOf(g)).toEqual(['1 2', '2 3', '3 2']);
});

test("Pajek's escapes, attributes and weights", async () => {
  const g = graph(String.raw`*vertices 3
1 "Zo&#235; \"Z\"" 0.0 0.0 ellipse team "a b" ic Red
2 "r\\s"
3 "C:\"
*arcs
1 2 inf kind x
2 3 NaN c "blue"`);
  expect((await g.vertices.collect()).map(({ label, team }) => [label, team])).toEqual([
    ['Zoë "Z"', 'a b'],
    ['r\\s', null],
    ['C:\\', null],
  ]);
  expect(await edgesOf(g)).toEqual(['1 2 Infinity x', '2 3 NaN ']);
  await expect(graph('*Vertices 2\n*Matrix\n0 1\n1\n').numEdges()).rejects.toThrow(/3 entries, but must have 4/);
});

// The entries are those of scipy.io.mmread.
test.each([
  ['coordinate real skew-symmetric\n3 3 2\n2 1 -2\n3 2 -3.5', ['1 2 2', '2 1 -2', '2 3 3.5', '3 2 -3.5'], true],
  ['array real skew-symmetric\n3 3\n-2\n0\n-3.5', ['1 2 2', '2 1 -2', '2 3 3.5', '3 2 -3.5'], true],
  ['coordinate complex hermitian\n2 2 2\n1 1 1 0\n2 1 2 -1', ['1 1 1 0', '1 2 2 1', '2 1 2 -1'], true],
  ['array complex hermitian\n2 2\n1 0\n2 -1\n0 0', ['1 1 1 0', '1 2 2 1', '2 1 2 -1'], true],
  ['array integer general\n%\n2 2\n0\n5\n1\n0', ['1 2 1', '2 1 5'], true],
  ['array real symmetric\n2 2\n0\n2.5\n1', ['2 1 2.5', '2 2 1'], false],
  ['coordinate integer general\n2 2 1\n1 2 1500000000', ['1 2 1500000000'], true],
])('Matrix Market %j', async (content, edges, isDirected) => {
  const g = graph(`%%MatrixMarket matrix ${content}\n`);
  expect([await edgesOf(g), await g.isDirected(), (await g.edges.columns())[2]]).toEqual([edges, isDirected, 'weight']);
});

test.each([
  '{"directed":false,"graph":[],"nodes":[{"id":"a"},{"id":"b"}],"adjacency":[[{"id":"b"}],[{"id":"a"}]]}',
  '{"graph":{"nodes":{"a":{},"b":{}},"edges":[{"source":"a","target":"b"}]}}',
  '{"elements":[{"data":{"id":"a"}},{"data":{"id":"b"}},{"data":{"id":"e","source":"a","target":"b"}}]}',
])('%s is one edge', async (content) => {
  const g = graph(content);
  expect([await g.edges.select('src', 'dst').collect(), await g.numVertices()]).toEqual([[{ src: 'a', dst: 'b' }], 2]);
});

test('ends that are not listed vertices are pointed out', async () => {
  await graph('{"nodes":[{"id":1},{"id":2}],"links":[{"source":0,"target":1}]}').numEdges();
  expect(notices.at(-1)).toMatch(/name 1 vertex that it does not list, such as "0"/);
});

test.each([
  ['delimited', 'graph [ms],time\n1,2\n'],
  ['delimited', 'Creator,Title\nAnn,"graph [ node [ id 1 ] ]"\n'],
  ['delimited', 'name,text\na,"x\ngraph [\n node [ id 1 ]\n]"\n'],
  ['delimited', 'name,text\na,"x\n*Vertices 2\n"\n'],
  ['delimited', '*vertices 3,edges\n1,2\n'],
  ['delimited', '<5,5-10\n<graphml>,<gexf >\n'],
  ['delimited', '%%change,n\n1,2\n'],
  ['delimited', '# edges\n1 2\n# more\n2 3\n3 4\n'],
  ['json', '{"id":1,"nodes":[1],"edges":[[1,2]]}\n{"id":2,"nodes":[]}\n'],
  ['json', '{"data":[{"id":1,"nodes":[]}],"links":[{"rel":"next"}]}'],
  ['json', '{"cluster":"a","nodes":["x"]}'],
  ['json', String.raw`{"text":"\"nodes\": [ }"}`],
  ['json', '```json\n[{"a":1}]\n```'],
  ['node-link', '{"name":"cut off","nodes":[{"id":"a {'],
  ['gml', 'Creator "x" graph [ node [ id 1 ] ]'],
  ['pajek', '% say "hi\n*Network a\n*Vertices 2 1\n'],
  ['graphml', '<?xml version="1.0"?>\n<!-- not <gexf> -->\n<graphml>'],
  ['dot', '/* Created by igraph */\ngraph {\n1 -- 0;\n}'],
  ['gdf', 'nodedef>name VARCHAR\na\nedgedef>node1,node2\n'],
  ['dl', 'DL N=2\nformat = edgelist1\ndata:\n1 2\n'],
  ['leda', 'LEDA.GRAPH\nvoid\n'],
  ['lgl', '# a\nb 1\nc 2\n# b\nc 3\n'],
])('%s: %j', (format, content) => {
  expect(detectFormat(new TextEncoder().encode(content))).toEqual({ format });
});

test('a format without a reader is refused by name, unless the options make it an edge list', async () => {
  const content = 'DL N=2\nformat = edgelist1\ndata:\n1 2\n';
  await expect(graph(content).numEdges()).rejects.toThrow(/graph in UCINET's DL, which is not read/);
  expect(await graph(content, { skipRows: 3, sep: ' ' }).numEdges()).toBe(1);
});
