// The paths of `get_json_object`, whose wildcards follow Hive's rules and not JSONPath's.
import { escapedJsonText, JsonObject, jsonText, type Json } from './json-text.ts';

const EVERY = Symbol('every element');

export type JsonPath = (string | number | typeof EVERY)[];

/** How a match is written: text without its quotes, as JSON, or with arrays spread into their elements. */
type Style = 'raw' | 'quoted' | 'flat';

/** Gives undefined for a path that matches nothing, as one that is malformed or has `.*`. */
export function parseJsonPath(text: string): JsonPath | undefined {
  const steps = Array.from(text.slice(1).matchAll(/\[(\*)\]|\[(\d+)\]|\.(?!\*)\s*([^.[]+)|\['(?!\*')\s*([^'?]+)'\]/gy));
  if (`$${steps.map(([written]) => written).join('')}` !== text) return undefined;
  return steps.map(([, star, index, dotted, quoted]) => (star ? EVERY : index ? Number(index) : (dotted ?? quoted)));
}

interface Output {
  texts: string[];
  write: (json: Json) => string;
}

/** Adds to `output` what the path matches from step `at` on, and tells whether there was a match. */
function follow(json: Json, path: JsonPath, at: number, style: Style, output: Output): boolean {
  const countMatches = (items: Json[], from: number, inner: Style, into: Output): number =>
    items.filter((item) => follow(item, path, from, inner, into)).length;
  if (at === path.length) {
    if (style === 'flat' && Array.isArray(json)) return countMatches(json, at, style, output) > 0;
    output.texts.push(style === 'raw' && typeof json === 'string' ? json : output.write(json));
    return true;
  }
  const step = path[at];
  if (typeof step === 'string') {
    const entries = json instanceof JsonObject ? json.entries : [];
    return entries.some(([key, value]) => key === step && value !== null && follow(value, path, at + 1, style, output));
  }
  if (!Array.isArray(json)) return false;
  const isBeforeWildcard = path[at + 1] === EVERY;
  if (step !== EVERY)
    return step < json.length && follow(json[step], path, at + 1, isBeforeWildcard ? 'quoted' : style, output);
  const isAlwaysArray = isBeforeWildcard || style === 'quoted';
  const items: Output = { texts: [], write: isAlwaysArray ? output.write : jsonText };
  const inner = isBeforeWildcard || style === 'flat' ? 'flat' : 'quoted';
  const count = countMatches(json, at + (isBeforeWildcard ? 2 : 1), inner, items);
  if (isAlwaysArray || count > 1) output.texts.push(`[${items.texts.join(',')}]`);
  else if (count === 1) output.texts.push(items.texts.join(','));
  return count > 0;
}

export function textAtPath(json: Json, path: JsonPath): string | null {
  const output: Output = { texts: [], write: escapedJsonText };
  return follow(json, path, 0, 'raw', output) ? output.texts.join('') : null;
}
