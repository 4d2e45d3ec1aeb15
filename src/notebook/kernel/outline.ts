import { SETTINGS } from '../../api/session/settings.ts';
import { type Cell, viewsCreatedBy } from '../cell.ts';
import { ANY_VIEW, resources, type Access } from './protocol.ts';

const WORD_OR_QUOTED_NAME = /[\p{L}\p{M}\p{N}_]+|(?<=`)[^`\n]+(?=`)/gu;
const READS_VIEWS = /\.(?:sql|table|tableExists|listTables)\s*[(`]/;
const DROPS_VIEW =
  /(?:\.dropTempView\(\s*['"]|\bdrop\s+(?:view|table)\s+(?:if\s+exists\s+)?)`?([\p{L}\p{M}\p{N}_]+)/giu;

/** The argument of a call, unless it is text with nothing computed in it. */
const COMPUTED_ARGUMENT = /\s*\((?!\s*(?:'[^'\\]*'|"[^"\\]*"|`[^`$\\]*`)\s*,?\s*\))/.source;
/** In a statement, a name of which some part is interpolated or concatenated. */
const COMPUTED_NAME = /\s+[\w\\`]*(?:\$\{|['"`]\s*\+)/.source;
const COMPUTED_STATEMENT = /\.sql\s*\(\s*(?:[^\s'"`]|`\s*\$\{)/.source;
const READS_ANY_VIEW = new RegExp(
  String.raw`\.listTables\b|\.table(?:Exists)?${COMPUTED_ARGUMENT}|\b(?:from|join)${COMPUTED_NAME}|${COMPUTED_STATEMENT}`,
  'i',
);
const WRITES_ANY_VIEW = new RegExp(
  String.raw`TempView${COMPUTED_ARGUMENT}|\b(?:temp|temporary|drop)\s+view(?:\s+if\s+exists)?${COMPUTED_NAME}|${COMPUTED_STATEMENT}`,
  'i',
);

const LISTS_VIEWS = /\bshow\s+(?:tables|views|(?:user\s+|all\s+)?functions)\b/i;

const HOLDS_EXPRESSIONS = /(?:\.(?:sql|selectExpr|filter|where)|\bexpr)\s*\(\s*f?['"`[]/;
const CALLED_NAME =
  /(?<![.\p{L}\p{M}\p{N}_])[\p{L}\p{M}\p{N}_]+(?=\s*\()|(?<=\bcall_udf\(\s*['"`])[\p{L}\p{M}\p{N}_]+/gu;
/** The name is missing if it is computed. */
const REGISTERS_FUNCTION = /\budf\s*\.\s*register\s*\(\s*(?:['"`]([\p{L}\p{M}\p{N}_]+)['"`]\s*,)?/gu;

function functionsUsedBy({ kind, source }: Cell): Access {
  const mayCall =
    kind === 'sql' ||
    HOLDS_EXPRESSIONS.test(source) ||
    (kind === 'python' && PYTHON_READS_VIEWS.test(source)) ||
    source.includes('call_udf');
  return {
    reads: mayCall ? [...new Set(source.match(CALLED_NAME))].map(resources.function) : [],
    writes: Array.from(source.matchAll(REGISTERS_FUNCTION), ([, name = '']) => resources.function(name)),
  };
}

/** A query may be in a variable, and reach `spark.sql` through a function of another cell. */
const NAME_IN_QUERY = /(?<=\b(?:from|join)\s+`?)[\p{L}\p{M}\p{N}_]+/giu;
const PYTHON_READS_VIEWS = /\.(?:sql|table|tableExists|(?:un)?cacheTable|listColumns)\s*\(|%\w*sql\b/;
const PYTHON_READS_ANY_VIEW = /\.listTables\b|\.table\(\s*[^\s'"]|\b(?:from|join)\s+\w*(?:\{|%s|['"]\s*\+)/i;
const PYTHON_CREATES_VIEW =
  /(?:Temp(?:View|Table)\(\s*(?:\w+\s*=\s*)?['"]|%%\w*sql[ \t]+(?=\w+\s*<<))([\p{L}\p{M}\p{N}_]+)/gu;
const PYTHON_WRITES_ANY_VIEW = /Temp(?:View|Table)\((?!\s*(?:\w+\s*=\s*)?['"]\w+['"]\s*\))|\bview\s+\w*\{/i;

function viewsUsedByPython(cell: Cell): Access {
  const { source } = cell;
  const read = source.match(PYTHON_READS_VIEWS.test(source) ? WORD_OR_QUOTED_NAME : NAME_IN_QUERY) ?? [];
  const named = [...source.matchAll(PYTHON_CREATES_VIEW), ...source.matchAll(DROPS_VIEW)].map((match) => match[1]);
  const written = [...viewsCreatedBy(cell), ...named];
  const readsAny = LISTS_VIEWS.test(source) || PYTHON_READS_ANY_VIEW.test(source);
  const functions = functionsUsedBy(cell);
  return {
    reads: readsAny ? [ANY_VIEW] : [...[...new Set(read)].map(resources.view), ...functions.reads],
    writes: PYTHON_WRITES_ANY_VIEW.test(source) ? [ANY_VIEW] : [...written.map(resources.view), ...functions.writes],
  };
}

/** Estimates from a cell's or a function's text which views and registered functions it reads and writes. */
export function viewsUsedBy(cell: Cell): Access {
  const { kind, source } = cell;
  if (kind === 'python') return viewsUsedByPython(cell);
  const isCode = kind === 'code';
  const read = !isCode || READS_VIEWS.test(source) ? [...new Set(source.match(WORD_OR_QUOTED_NAME))] : [];
  const written = [...viewsCreatedBy(cell), ...Array.from(source.matchAll(DROPS_VIEW), (match) => match[1])];
  const readsAny = read.length > 0 && (LISTS_VIEWS.test(source) || (isCode && READS_ANY_VIEW.test(source)));
  const functions = functionsUsedBy(cell);
  return {
    reads: readsAny ? [ANY_VIEW] : [...read.map(resources.view), ...functions.reads],
    writes: isCode && WRITES_ANY_VIEW.test(source) ? [ANY_VIEW] : [...written.map(resources.view), ...functions.writes],
  };
}

const CHANGES_SETTINGS =
  /\bconf\s*\.\s*(?:un)?set\b|\.(?:config|set|setConf)\(\s*['"]spark\.sql\.|\bset\s+(?:time\s+zone|`?spark\.)|(?:^|[;'"`])\s*reset\b/im;
const ALL_SETTINGS = Array.from(SETTINGS.keys(), resources.setting);

/** Any cell may build or show a DataFrame, and so read the settings. */
export function sessionUsedBy(cell: Cell): Access {
  const { reads, writes } = viewsUsedBy(cell);
  return {
    reads: [...reads, ...ALL_SETTINGS],
    writes: CHANGES_SETTINGS.test(cell.source) ? [...writes, ...ALL_SETTINGS] : writes,
  };
}
