// Parses a dictionary as Python prints it, such as `{'weight': 1.5, 'kind': 'road'}`.

/** A whole number is a bigint. A value of any other type, such as a list, is its text. */
export type PythonValue = bigint | number | boolean | string | null;

const STRING = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const WHOLE_STRING = new RegExp(`^(?:${STRING})$`);
const TOKENS = new RegExp(`${STRING}|[()[\\]{},:]`, 'g');
const NUMPY_SCALAR = /^np\.\w+\((.*)\)$/s;
const ESCAPE = /\\(?:x([\da-f]{2})|u([\da-f]{4})|U(00(?:0[\da-f]|10)[\da-f]{4})|(.))/g;
const ESCAPED = new Map(Object.entries({ n: '\n', r: '\r', t: '\t' }));
const WORDS = new Map<string, PythonValue>(
  Object.entries({
    True: true,
    False: false,
    'np.True_': true,
    'np.False_': false,
    None: null,
    nan: NaN,
    inf: Infinity,
    '-inf': -Infinity,
  }),
);

function unescape(_: string, byte?: string, short?: string, long?: string, other = ''): string {
  const code = byte ?? short ?? long;
  return code ? String.fromCodePoint(parseInt(code, 16)) : (ESCAPED.get(other) ?? other);
}

function valueOf(written: string): PythonValue {
  const text = NUMPY_SCALAR.exec(written)?.[1] ?? written;
  if (WHOLE_STRING.test(text)) return text.slice(1, -1).replace(ESCAPE, unescape);
  if (WORDS.has(text)) return WORDS.get(text)!;
  if (/^-?\d+$/.test(text)) return BigInt.asIntN(64, BigInt(text)) === BigInt(text) ? BigInt(text) : text;
  return /^-?\d+(\.\d*)?(e[+-]?\d+)?$/.test(text) ? Number(text) : written;
}

/** Returns undefined if the text is not a dictionary. */
export function parsePythonDictionary(text: string): Map<string, PythonValue> | undefined {
  if (!text.startsWith('{') || !text.endsWith('}')) return undefined;
  const entries = new Map<string, PythonValue>();
  let key: string | undefined;
  let start = 1;
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(TOKENS)) {
    if ('([{'.includes(token)) depth++;
    if (')]}'.includes(token)) depth--;
    if (depth > 1 || (depth === 1 && token !== ',' && token !== ':')) continue;
    const part = text.slice(start, index).trim();
    start = index + 1;
    if (token === ':') key = String(valueOf(part));
    else if ((key === undefined) !== (part === '')) return undefined;
    else if (key !== undefined) entries.set(key, valueOf(part));
    if (token !== ':') key = undefined;
    if (depth === 0) return start === text.length ? entries : undefined;
  }
  return undefined;
}
