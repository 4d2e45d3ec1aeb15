// Recognises the graph formats by a file's first text. Each test asks for more than a table would show by chance.

/** Formats that no reader takes. They are recognised so that they are not read as edge lists. */
export const UNREAD_GRAPH_FORMATS = {
  dot: "Graphviz's DOT",
  gdf: 'GDF',
  dl: "UCINET's DL",
  vna: "Netdraw's VNA",
  leda: 'LEDA',
  tulip: "Tulip's TLP",
  lgl: 'LGL',
} as const;

type UnreadFormat = keyof typeof UNREAD_GRAPH_FORMATS;

/** Whether the pattern matches outside quotes, and so not within a table's cell. */
function hasUnquoted(text: string, pattern: RegExp): boolean {
  const start = text.search(pattern);
  return (
    start >= 0 &&
    text
      .slice(0, start)
      .replace(/^[%#].*/gm, '')
      .split('"').length %
      2 ===
      1
  );
}

function isGml(text: string): boolean {
  return (
    hasUnquoted(text, /^(creator[ \t]+"[^"\n]*")?[ \t]*(version[ \t]+\S+[ \t]+)?graph\s*\[/im) &&
    /\b(node|edge)\s*\[\s*[#a-z]\w*\s|\bdirected\s+[01]\s|^graph\s*\[\s*(\]\s*$|\w+\s*\[)/i.test(text)
  );
}

/** LGL has a line `# vertex` before each list of neighbours, which an edge list would take for a comment. */
function isLgl(text: string): boolean {
  const lines = text.trim().split(/\r?\n/, 1000).slice(0, -1);
  if (!lines[0]?.startsWith('#') || !lines.every((line) => /^(# \S+|[^\s#,;]+( [\d.e+-]+)?)$/.test(line))) return false;
  const neighbours = new Set(lines.map((line) => line.split(' ')[0]));
  return lines.some((line, i) => i > 0 && line.startsWith('# ') && neighbours.has(line.slice(2)));
}

const UNREAD_OPENINGS: [UnreadFormat, RegExp][] = [
  ['dot', /^(\/\*[^]*?\*\/\s*)?((\/\/|#).*[\r\n]\s*)*(strict\s+)?(di)?graph(\s+("[^"\n]*"|\w+))?\s*\{/i],
  ['gdf', /^nodedef>/i],
  ['dl', /^dl[\s,]+n[rc]?\s*=?\s*\d/i],
  ['vna', /^\*(node|tie) (data|properties)[ \t]*[\r\n]/i],
  ['leda', /^(#.*[\r\n]\s*)*LEDA\.GRAPH\s/],
  ['tulip', /^\(tlp\s+"/],
];

/** The name of an XML document's root element, without its prefix. */
export function xmlRoot(text: string): string | undefined {
  const prolog = /^<\?[^]*?\?>\s*|^<!--[^]*?-->\s*|^<!DOCTYPE[^[>]*(\[[^]*?\])?\s*>\s*/;
  while (prolog.test(text)) text = text.replace(prolog, '');
  return /^<(?:\w+:)?([\w.-]+)[\s>/]/.exec(text)?.[1];
}

export function textGraphFormat(text: string): 'pajek' | 'gml' | UnreadFormat | undefined {
  if (hasUnquoted(text, /^[ \t]*\*vertices([ \t]+\d+){1,2}[ \t]*(%.*)?$/im)) return 'pajek';
  if (isGml(text)) return 'gml';
  return UNREAD_OPENINGS.find(([, start]) => start.test(text))?.[0] ?? (isLgl(text) ? 'lgl' : undefined);
}

/** The objects in which node-link JSON may keep its lists. */
export const NODE_LINK_WRAPPERS = ['elements', 'graph', 'data'];

const EDGE_START = /^\s*(\[|\{[^]*?"(source|from|src)"\s*:)/;

/**
 * Whether JSON that starts with an object is one graph, and not records that happen to have a member named nodes or
 * links. The text may be cut off, so this follows the brackets instead of parsing it.
 */
export function isNodeLink(text: string): boolean {
  const path: (string | undefined)[] = [];
  const found = { nodes: false, edges: false, other: false };
  let name: string | undefined;
  for (const { 0: token, 1: string, 2: colon, index } of text.matchAll(
    /"((?:[^"\\]|\\.)*)(?:"(\s*:)?|\\?$)|[[\]{}]/g,
  )) {
    if (path.length === 0 && index > 0) return false;
    if (string !== undefined) {
      name = colon ? string : undefined;
      const isUsual = /^(nodes|graph|directed|multigraph|options|attributes|elements|data)$/.test(string);
      if (colon && path.length === 1 && !isUsual) found.other = true;
    } else if (token === ']' || token === '}') path.pop();
    else {
      const isInGraph = path.every((each, depth) => depth === 0 || NODE_LINK_WRAPPERS.includes(each ?? ''));
      const rest = text.slice(index + 1, index + 2000);
      if (isInGraph && name === 'nodes') found.nodes ||= token === '[' || path.at(-1) === 'graph';
      else if (isInGraph && token === '[' && /^(links|edges|adjacency)$/.test(name ?? ''))
        found.edges ||= found.nodes || EDGE_START.test(rest);
      else if (isInGraph && token === '[' && name === 'elements')
        found.edges ||= /^\s*\{[^{}]*"data"\s*:\s*\{/.test(rest);
      path.push(name);
      name = undefined;
    }
  }
  return found.edges || (found.nodes && (path.length > 0 || !found.other));
}
