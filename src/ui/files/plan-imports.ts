/** A file that gets a cell, with the vertex file that came with it. */
export interface FileImport {
  name: string;
  vertices?: string;
}

const VERTEX_FILE = /node|vertex|vertices|\.v$/i;
const EDGE_FILE = /edge|link|\.e$/i;
const DOCUMENTATION = /(^|\/)(readme|licen[sc]e)\b[^/]*$/i;
const PYTHON_CODE = /\.(py|whl)$/i;

/** One import for each file that was added, except that a graph's edges and vertices share one. */
export function planImports(added: string[]): FileImport[] {
  const names = added.filter((name) => !PYTHON_CODE.test(name) && (added.length === 1 || !DOCUMENTATION.test(name)));
  const matching = (pattern: RegExp): string[] => names.filter((name) => pattern.test(name.split('/').at(-1)!));
  const vertexFiles = matching(VERTEX_FILE);
  const edgeFiles = (names.length === 2 ? names : matching(EDGE_FILE)).filter((name) => !vertexFiles.includes(name));
  // With several of either, nothing says which belong together.
  if (vertexFiles.length !== 1 || edgeFiles.length !== 1) return names.map((name) => ({ name }));
  const [[vertices], [edges]] = [vertexFiles, edgeFiles];
  return names.flatMap((name) => (name === vertices ? [] : name === edges ? { name, vertices } : { name }));
}
