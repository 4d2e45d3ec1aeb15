import { Expressions } from './expressions.ts';
import {
  AGGREGATES,
  APPROXIMATE,
  APPROXIMATE_AGGREGATES,
  COERCIBLE,
  GROUP_AGGREGATES,
  OUTERMOST,
  RANKS,
  ROW_FUNCTIONS,
  ZONES,
} from './forms.ts';
import { FAMILIES, Random, randomTable } from './values.ts';

const ROW_COUNT = 40;

/** Its columns are named `c0`, `c1` and so on. */
export interface Query {
  shape: string;
  sql: string;
  width: number;
  zone: string;
  isOrdered?: boolean;
  isApproximate?: boolean;
}

type Shape = (make: Expressions) => Omit<Query, 'shape' | 'zone'>;

function select(columns: string[], rest: string) {
  return {
    sql: `SELECT ${columns.map((column, i) => `${column} AS c${i}`).join(', ')} ${rest}`,
    width: columns.length,
  };
}

/** One row that fails hides the others, so an expression sees only a few. */
function fewRows({ random }: Expressions): string {
  const first = random.below(ROW_COUNT - 5);
  return `FROM t WHERE id BETWEEN ${first} AND ${first + random.below(6)}`;
}

/** Mostly a column, which cannot fail. */
function key(make: Expressions, family = make.random.pick(FAMILIES)): string {
  if (make.random.chance(0.1)) return `${make.random.pick(['array', 'struct'])}(${make.column(family)})`;
  return make.random.chance(0.2) ? make.of(family, 1) : make.column(family);
}

function sortKey(make: Expressions): string {
  return `${key(make)}${make.random.pick(['', ' DESC', ' NULLS LAST', ' DESC NULLS FIRST'])}`;
}

/** Two columns that Spark can bring to one type. */
function pair(make: Expressions): string[] {
  const family = make.random.pick(FAMILIES);
  const others = COERCIBLE[family]?.filter((other) => family !== 'string' && FAMILIES.includes(other)) ?? [];
  const columns = [make.column(family), make.column(make.random.pick([family, ...others]))];
  return make.random.chance(0.5) ? columns : columns.toReversed();
}

const ROW_FRAMES = [
  '2 PRECEDING AND CURRENT ROW',
  '1 PRECEDING AND 1 FOLLOWING',
  '1 FOLLOWING AND UNBOUNDED FOLLOWING',
];

/** Spark fails where a key plus the distance overflows, so the integers are halved. */
const RANGES = [
  ['int(i32 DIV 2)', '2'],
  ['i64 DIV 2', '10'],
  ['d5', '1.5'],
  ['d38', '1'],
  ['f64', '1'],
  ['dt', '30'],
  ['dt', 'INTERVAL 1 MONTH'],
  ['ts', 'INTERVAL 1 DAY'],
  ['ntz', 'INTERVAL 36 HOURS'],
  ['mon', 'INTERVAL 2 MONTHS'],
];

/** Spark answers these while it plans them, so they are cheap. */
const SCALAR_SHAPES: Record<string, Shape> = {
  scalar: (make) => select(['id', make.of(make.random.pick(FAMILIES), 1 + make.random.below(3))], fewRows(make)),
  common: (make) => select(['id', make.of(make.random.pick(['integer', 'decimal', 'string']), 1)], fewRows(make)),
  nested: (make) => select(['id', make.form(OUTERMOST, 2)], fewRows(make)),
  maths: (make) => ({ ...select(['id', make.form(APPROXIMATE, 1)], fewRows(make)), isApproximate: true }),
};
const SCALAR_MIX = [...Array<string>(12).fill('scalar'), ...Array<string>(6).fill('common'), 'nested', 'maths'];

const RELATIONAL_SHAPES: Record<string, Shape> = {
  grouping(make) {
    const keys = Array.from({ length: make.random.below(3) }, () => key(make));
    const aggregates = [make.form(GROUP_AGGREGATES, 1), make.form(GROUP_AGGREGATES, 1)];
    return select(
      [...keys, ...aggregates],
      `FROM t${keys.length > 0 ? ` GROUP BY ${keys.map((_, i) => i + 1).join(', ')}` : ''}`,
    );
  },
  subtotals(make) {
    const column = make.column(make.random.pick(FAMILIES));
    const sets = `${make.random.pick(['ROLLUP', 'CUBE'])}(k, ${column})`;
    return select(['k', column, 'grouping_id()', make.form(AGGREGATES, 1)], `FROM t GROUP BY ${sets}`);
  },
  statistics: (make) => ({
    ...select(['k', make.form(APPROXIMATE_AGGREGATES, 1)], 'FROM t GROUP BY k'),
    isApproximate: true,
  }),
  window(make) {
    const partition = `PARTITION BY ${make.random.chance(0.5) ? 'k' : key(make)} ORDER BY ${sortKey(make)}`;
    const frame = `ROWS BETWEEN ${make.random.pick(ROW_FRAMES)}`;
    const columns = [
      `${make.form(RANKS, 1)} OVER (${partition})`,
      `${make.form(ROW_FUNCTIONS, 1)} OVER (${partition}, id)`,
      `${make.form(AGGREGATES, 1)} OVER (${partition}${make.random.chance(0.5) ? `, id ${frame}` : ''})`,
    ];
    return select(['id', ...columns], 'FROM t');
  },
  range(make) {
    const [column, distance] = make.random.pick(RANGES);
    const order = `${column}${make.random.pick(['', ' DESC'])}`;
    const end = make.random.pick(['CURRENT ROW', `${distance} FOLLOWING`]);
    const frame = `ORDER BY ${order} RANGE BETWEEN ${distance} PRECEDING AND ${end}`;
    return select(['id', `${make.form(AGGREGATES, 1)} OVER (${frame})`], 'FROM t WHERE k < 2');
  },
  sort(make) {
    // Spark computes a later key only for ties, so that one must not be able to fail.
    const order = `ORDER BY ${sortKey(make)}, ${make.column(make.random.pick(FAMILIES))}, id${make.random.pick(['', ' LIMIT 7'])}`;
    return { ...select(['id', key(make)], `FROM t ${order}`), isOrdered: true };
  },
  join(make) {
    const [a, b] = pair(make);
    const kind = make.random.pick(['INNER', 'LEFT', 'RIGHT', 'FULL', 'SEMI', 'ANTI']);
    const columns = kind === 'SEMI' || kind === 'ANTI' ? ['t.id', `t.${a}`] : ['t.id', 'u.id', `t.${a}`, `u.${b}`];
    return select(columns, `FROM t ${kind} JOIN u ON t.${a} ${make.random.pick(['=', '=', '<=>', '<'])} u.${b}`);
  },
  subquery(make) {
    const [a, b] = pair(make);
    const condition = make.random.pick([
      `${a} IN (SELECT ${b} FROM u)`,
      `${a} NOT IN (SELECT ${b} FROM u WHERE id < 4)`,
      `EXISTS (SELECT 1 FROM u WHERE u.${b} > t.${a} AND u.k = t.k)`,
      `${a} >= (SELECT max(${b}) FROM u WHERE u.k = t.k)`,
    ]);
    return select(['id'], `FROM t WHERE ${condition}`);
  },
  set(make) {
    const pairs = Array.from({ length: 1 + make.random.below(2) }, () => pair(make));
    const [left, right] = ['t', 'u'].map((table, side) =>
      select(
        pairs.map((columns) => columns[side]),
        `FROM ${table}`,
      ),
    );
    const operator = `${make.random.pick(['UNION', 'INTERSECT', 'EXCEPT'])}${make.random.pick(['', ' ALL'])}`;
    return { ...left, sql: `${left.sql} ${operator} ${right.sql}` };
  },
};

export const SHAPES = { ...SCALAR_SHAPES, ...RELATIONAL_SHAPES };

export interface Workload {
  /** The query for each view. */
  views: Record<string, string>;
  queries: Query[];
}

export function randomWorkload(seed: number, scalarCount: number, relationalCount: number): Workload {
  const query = (shapes: string[], stream: number): Query => {
    const random = new Random(seed, stream);
    const shape = random.pick(shapes);
    return { shape, zone: random.pick(ZONES), ...SHAPES[shape](new Expressions(random)) };
  };
  return {
    views: { t: randomTable(new Random(seed, 0), ROW_COUNT), u: randomTable(new Random(seed, 1), ROW_COUNT / 2) },
    queries: [
      ...Array.from({ length: scalarCount }, (_, i) => query(SCALAR_MIX, 2 + 2 * i)),
      ...Array.from({ length: relationalCount }, (_, i) => query(Object.keys(RELATIONAL_SHAPES), 3 + 2 * i)),
    ],
  };
}
