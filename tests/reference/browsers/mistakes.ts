interface Mistake {
  source: string;
  line: number;
  /** The cell to blame, if it is the first and not the mistake's own. */
  isInHelpers?: boolean;
  message: RegExp;
}

/** The first cell. Each function returns a call's result, which JavaScriptCore takes as leave to drop its frame. */
export const HELPERS = `const numbers = sc.parallelize([1, 2, 3], 1)
const parse = (text) => JSON.parse(text)
function missing() {
  return spark.read.csv('absent.csv')
}`;

/** Errors must find their line and their hint however the JavaScript engine writes its stacks and messages. */
export const MISTAKES: Mistake[] = [
  { source: 'const row = null\nrow.name', line: 2, message: /null/ },
  { source: '1\nnumbrs.count()', line: 2, message: /numbrs is not defined\. Did you mean "numbers"\?/ },
  { source: '1\nnew ALS()', line: 2, message: /ALS is not a constructor\. .*ALS\.fit/ },
  { source: '1\nparse.mop((x) => x)', line: 2, message: /parse\.mop is not a function$/ },
  { source: '1\nnumbers.mop((x) => x)', line: 2, message: /Did you mean "map"/ },
  { source: "spark.range(3)\n  .limit(2)\n  .select('nope')\n  .limit(1)", line: 3, message: /nope/ },
  { source: '1\nawait missing().count()', line: 4, isInHelpers: true, message: /absent\.csv/ },
  { source: "1\nawait new Response('{').json()\n3", line: 2, message: /JSON|pattern/ },
  {
    source: "await numbers.map((n) => {\n  if (n === 2) throw new Error('two')\n  return n\n}).collect()",
    line: 2,
    message: /two/,
  },
  {
    source: 'await numbers.map((n) => {\n  const row = {}\n  return row.a.b\n}).collect()',
    line: 3,
    message: /undefined/,
  },
  { source: "await numbers.map(() => parse('{')).collect()", line: 2, isInHelpers: true, message: /JSON/ },
  {
    source: 'const lookup = sc.broadcast({ a: 1 })\nawait numbers.map(() =>\n  lookup.a).collect()',
    line: 3,
    message: /A broadcast has no "a"/,
  },
];
