import { KindlingError } from '../../engine/core/common/errors.ts';
import { checkArgument, checkOptions, is, type Rule, describeValue } from '../../engine/core/common/options.ts';
import { fillShuffled, seededRandom } from '../../engine/core/common/random.ts';

/** Numbers to draw from, ends included. */
export interface ParamRange {
  min: number;
  max: number;
  /** Draws evenly in the logarithm, as suits a regularisation or a learning rate. */
  log?: boolean;
  integer?: boolean;
}

export type Params = Record<string, unknown>;

export interface SearchSpace<P extends Params> {
  /** The values of each parameter. Every combination is a candidate. */
  grid?: { [Name in keyof P]: readonly P[Name][] };
  /** In place of `grid`: for each parameter, the values or the range to draw it from. */
  random?: { [Name in keyof P]: readonly P[Name][] | (P[Name] extends number ? ParamRange : never) };
  /** How many candidates to draw. The default is 20 for `random`, and the whole of a `grid`. */
  trials?: number;
}

const MAX_CANDIDATES = 1000;
const DEFAULT_TRIALS = 20;
/** Bounds the search for distinct candidates, since a small space may have too few. */
const MAX_DRAWS_PER_CANDIDATE = 20;

const IS_SPACE: Rule = {
  expected: 'an object with an entry for each parameter',
  accepts: (value) =>
    typeof value === 'object' && value !== null && !Array.isArray(value) && Object.keys(value).length > 0,
};
const IS_VALUES: Rule = {
  expected: 'an array of at least one value',
  accepts: (value) => Array.isArray(value) && value.length > 0,
};

export const SPACE_RULES = { grid: IS_SPACE, random: IS_SPACE, trials: is.integer(1, MAX_CANDIDATES) };

function gridOf(grid: Record<string, readonly unknown[]>): Params[] {
  const entries = Object.entries(grid);
  for (const [name, values] of entries) checkArgument(`"${name}" in the grid of spark.tune`, values, IS_VALUES);
  const size = entries.reduce((product, [, values]) => product * values.length, 1);
  if (size > MAX_CANDIDATES) {
    throw new KindlingError(
      `This grid has ${size.toLocaleString('en')} combinations, and spark.tune tries at most ${MAX_CANDIDATES}. ` +
        'Give it as the option random, with a number of trials.',
    );
  }
  return entries.reduce<Params[]>(
    (combinations, [name, values]) =>
      combinations.flatMap((params) => values.map((value) => ({ ...params, [name]: value }))),
    [{}],
  );
}

/** Returns a function that maps a uniform number in [0, 1) to a value of the parameter. */
function samplerOf(name: string, choices: readonly unknown[] | ParamRange): (uniform: number) => unknown {
  const what = `"${name}" in the option random of spark.tune`;
  if (Array.isArray(choices)) {
    checkArgument(what, choices, IS_VALUES);
    return (uniform) => choices[Math.floor(uniform * choices.length)] as unknown;
  }
  const rules = { min: is.number(), max: is.number(), log: is.boolean, integer: is.boolean };
  const { min, max, log, integer } = checkOptions(what, choices as ParamRange, rules);
  const isNumber = integer ? Number.isInteger : Number.isFinite;
  if (!(isNumber(min) && isNumber(max) && min <= max && (!log || min > 0))) {
    const needs = `a min and a max, in that order${integer ? ', both whole' : ''}${log ? ', and above 0' : ''}`;
    throw new KindlingError(`${what} needs ${needs}, but they are ${min} and ${max}.`);
  }
  const end = integer ? max + 1 : max;
  return (uniform) => {
    const value = log ? min * (end / min) ** uniform : min + (end - min) * uniform;
    const step = Number((value - min).toPrecision(3));
    return Math.min(max, integer ? Math.floor(value) : Number((min + step).toPrecision(12)));
  };
}

export function candidatesOf<P extends Params>({ grid, random, trials }: SearchSpace<P>, seed: number): P[] {
  if (!grid === !random) {
    throw new KindlingError('spark.tune takes one of the options grid and random, as in grid: { rank: [8, 16] }.');
  }
  const uniform = seededRandom(seed);
  if (grid) {
    const all = gridOf(grid) as P[];
    const order = fillShuffled(new Int32Array(all.length), uniform);
    return all.filter((_, i) => order[i] < (trials ?? Infinity));
  }
  const samplers = Object.entries(random!).map(
    ([name, choices]) => [name, samplerOf(name, choices as ParamRange)] as const,
  );
  const wanted = trials ?? DEFAULT_TRIALS;
  const drawn: Params[] = [];
  for (let draw = 0; drawn.length < wanted && draw < wanted * MAX_DRAWS_PER_CANDIDATE; draw++) {
    const params = Object.fromEntries(samplers.map(([name, sampler]) => [name, sampler(uniform())]));
    if (!drawn.some((other) => samplers.every(([name]) => Object.is(other[name], params[name])))) drawn.push(params);
  }
  return drawn as P[];
}

export function describeParams(params: Params): string {
  return Object.entries(params)
    .map(([name, value]) => `${name} ${describeValue(value)}`)
    .join(', ');
}
