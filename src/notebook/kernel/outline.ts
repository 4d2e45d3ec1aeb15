import { SETTINGS } from '../../api/session/settings.ts';
import { type Cell, viewsCreatedBy } from '../cell.ts';
import { analyzeCell } from '../typescript/compile.ts';
import { findEffects } from '../typescript/mutations.ts';
import { GLOBAL_OBJECT_NAMES, mayBeAddedGlobal } from './globals.ts';
import { ANY_VIEW, GLOBALS, resources, type Access, type Outline } from './protocol.ts';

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

const HOLDS_EXPRESSIONS = /\.(?:sql|expr|selectExpr|filter|where)\s*\(\s*['"`[]/;
const CALLED_NAME =
  /(?<![.\p{L}\p{M}\p{N}_])[\p{L}\p{M}\p{N}_]+(?=\s*\()|(?<=\bcall_udf\(\s*['"`])[\p{L}\p{M}\p{N}_]+/gu;
/** The name is missing if it is computed. */
const REGISTERS_FUNCTION = /\budf\s*\.\s*register\s*\(\s*(?:['"`]([\p{L}\p{M}\p{N}_]+)['"`]\s*,)?/gu;

function functionsUsedBy({ kind, source }: Cell): Access {
  const mayCall = kind !== 'code' || HOLDS_EXPRESSIONS.test(source) || source.includes('call_udf');
  return {
    reads: mayCall ? [...new Set(source.match(CALLED_NAME))].map(resources.function) : [],
    writes: Array.from(source.matchAll(REGISTERS_FUNCTION), ([, name = '']) => resources.function(name)),
  };
}

/** Estimates from a cell's or a function's text which views and registered functions it reads and writes. */
export function viewsUsedBy(cell: Cell): Access {
  const { kind, source } = cell;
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

const CHANGES_SETTINGS = /\bconf\s*\.\s*(?:un)?set\b|\bset\s+(?:time\s+zone|`?spark\.)|(?:^|[;'"`])\s*reset\b/im;
const ALL_SETTINGS = Array.from(SETTINGS.keys(), resources.setting);

/** Any cell may build or show a DataFrame, and so read the settings. */
function sessionUsedBy(cell: Cell): Access {
  const { reads, writes } = viewsUsedBy(cell);
  return {
    reads: [...reads, ...ALL_SETTINGS],
    writes: CHANGES_SETTINGS.test(cell.source) ? [...writes, ...ALL_SETTINGS] : writes,
  };
}

/** Estimates from a cell's text what it reads and writes. It errs towards too much, and only a run is certain. */
export function outline(cell: Cell, api: object): Outline {
  const session = sessionUsedBy(cell);
  if (cell.kind === 'python') return { ...session, onlyShows: false, freeNames: [] };
  if (cell.kind === 'sql') {
    const named = cell.name ? [resources.name(cell.name)] : [];
    return { reads: session.reads, writes: [...named, ...session.writes], onlyShows: true, freeNames: [] };
  }
  try {
    const { defines, reads, assigns } = analyzeCell(cell);
    const { changed, onlyShows } = findEffects(cell);
    const globals = reads.some((name) => GLOBAL_OBJECT_NAMES.includes(name)) ? [GLOBALS] : [];
    return {
      reads: [...reads.map(resources.name), ...session.reads, ...globals],
      writes: [
        ...[...defines, ...assigns, ...changed].map(resources.name),
        ...session.writes,
        ...(onlyShows ? [] : globals),
      ],
      onlyShows,
      freeNames: reads.filter((name) => mayBeAddedGlobal(name) && !(name in api)),
    };
  } catch {
    // Running it shows the syntax error.
    return { reads: [], writes: [], onlyShows: true, freeNames: [] };
  }
}
