import { INT } from '../../../engine/data/columns/data-types.ts';
import { sameName, type Relation } from '../../../engine/sql/analysis/relation.ts';
import { DEFAULT_RECURSION_ROWS, literal } from '../../../engine/sql/syntax/ast.ts';
import type { Expression, JoinCriteria, JoinType } from '../../../engine/sql/syntax/ast.ts';
import type { Query, QueryOf, Select } from '../../../engine/sql/syntax/ast.ts';
import { errorAt } from '../../../engine/sql/syntax/place.ts';
import { sqlName } from '../../text/sql.ts';
import type { Bindings } from './catalog.ts';
import { mixesIntegerAndText, ExpressionWriter } from './expressions.ts';

const JOINS: Record<JoinType, string> = {
  inner: 'JOIN',
  left: 'LEFT JOIN',
  right: 'RIGHT JOIN',
  full: 'FULL JOIN',
  semi: 'LEFT SEMI JOIN',
  anti: 'LEFT ANTI JOIN',
  cross: 'CROSS JOIN',
};

const MAX_LINE_LENGTH = 90;
const MAX_ROWS = 2 ** 31 - 1;

/** Replaces the line breaks between tokens, and leaves those inside quoted names and strings. */
function withLineBreaks(query: string, lineBreak: string): string {
  return query.replace(/`[^`]*`|'(?:[^'\\]|\\.)*'|\n/g, (found) => (found === '\n' ? lineBreak : found));
}

function parenthesised(query: string): string {
  return query.length <= MAX_LINE_LENGTH
    ? `(${withLineBreaks(query, ' ')})`
    : `(\n  ${withLineBreaks(query, '\n  ')}\n)`;
}

function names(columns: readonly string[]): string {
  return columns.map(sqlName).join(', ');
}

/** The keys of a join by name that are whole numbers on one side and text on the other, with the side of the numbers. */
export function mixedTypeKeys(
  left: Relation,
  right: Relation,
  using: JoinCriteria['using'],
): { name: string; side: number }[] {
  return (using === 'natural' ? left.columns.map(({ name }) => name) : (using ?? [])).flatMap((name) => {
    const kinds = [left, right].map(
      ({ columns }) => columns.find((column) => sameName(column.name, name))?.attribute.type.kind,
    );
    return mixesIntegerAndText(...kinds) ? { name, side: 1 - kinds.indexOf('string') } : [];
  });
}

/** Writes queries, and the expressions in them, in Spark's SQL. */
export class SqlWriter extends ExpressionWriter {
  private readonly definedNames = new Set<string>();

  /** `viewOf` registers a plan's input as a view, under a name that is none of those given. */
  constructor(
    bindings: Bindings,
    private readonly viewOf: (input: number, taken: ReadonlySet<string>) => string,
  ) {
    super(bindings);
  }

  protected subquery(query: Query): string {
    return parenthesised(this.query(query));
  }

  query(query: Query): string {
    switch (query.kind) {
      case 'select':
        return this.select(query);
      case 'with': {
        this.definedNames.add(query.name.toLowerCase());
        const body = query.body.kind === 'with' ? this.subquery(query.body) : this.query(query.body);
        return `WITH ${this.definition(query)}\n${body}`;
      }
      case 'set':
        return [
          this.subquery(query.left),
          query.operator.toUpperCase() + (query.all ? ' ALL' : ''),
          this.subquery(query.right),
        ].join('\n');
      case 'sort':
        return `${this.subquery(query.input)}\nORDER BY ${query.keys.map((key) => this.sortKey(key)).join(', ')}`;
      case 'limit': {
        const { input, count, offset } = query;
        const rows = ['select', 'sort', 'set'].includes(input.kind) ? this.query(input) : this.subquery(input);
        return [rows, count <= MAX_ROWS && `LIMIT ${count}`, offset > 0 && `OFFSET ${offset}`]
          .filter(Boolean)
          .join('\n');
      }
      default:
        return `SELECT * FROM ${this.table(query)}`;
    }
  }

  private definition({ name, definition, recursion, place }: QueryOf<'with'>): string {
    if (!recursion) return `${sqlName(name)} AS ${this.subquery(definition)}`;
    if (recursion.maxRows! > DEFAULT_RECURSION_ROWS) {
      throw errorAt(
        place,
        'A raised spark.sql.cteRecursionRowLimit is not exported. Leave it at its default, and end the query with LIMIT.',
      );
    }
    const columns = definition.columns ? `(${names(definition.columns)})` : '';
    const levels = Math.min(recursion.maxLevels!, MAX_ROWS);
    return `RECURSIVE ${sqlName(name)}${columns} MAX RECURSION LEVEL ${levels} AS ${this.subquery(definition.input)}`;
  }

  /** An entry of a select list. */
  private entry(item: Expression): string {
    const { value, names: given } = this.item(item);
    return (
      this.write(value) +
      (given.length === 0 ? '' : given.length === 1 ? ` AS ${names(given)}` : ` AS (${names(given)})`)
    );
  }

  private grouping({ groupBy, groupingSets }: Select): string {
    if (groupBy === 'all') return 'ALL';
    const keys = groupBy!.map((key) => this.write(key));
    if (!groupingSets) return keys.join(', ');
    const sets = groupingSets.map((set) => `(${[...new Set(set.map((position) => keys[position]))].join(', ')})`);
    return [...new Set(keys)].join(', ') + `${keys.length > 0 ? ' ' : ''}GROUPING SETS (${sets.join(', ')})`;
  }

  private select(query: Select): string {
    const { items, distinct, from, where, groupBy, having, windows = [], orderBy = [] } = query;
    const entries = items.map((item) => this.entry(item));
    const list = entries.join(', ').length > MAX_LINE_LENGTH ? entries.join(`,\n  `) : entries.join(', ');
    // After DISTINCT, Spark finds a selected expression only by its name or its position.
    const selected =
      distinct && items.every(({ kind }) => kind !== 'star') ? items.map((item) => this.write(item)) : [];
    const order = orderBy.map((key) => {
      const position = key.expression.kind === 'call' ? selected.indexOf(this.write(key.expression)) + 1 : 0;
      return this.sortKey(position > 0 ? { ...key, expression: literal(position, INT) } : key);
    });
    const clauses = [
      `SELECT ${distinct ? 'DISTINCT ' : ''}${list}`,
      from && `FROM ${this.table(from)}`,
      where && `WHERE ${this.condition(where)}`,
      groupBy && `GROUP BY ${this.grouping(query)}`,
      having && `HAVING ${this.condition(having)}`,
      windows.length > 0 &&
        `WINDOW ${windows.map(({ name, definition }) => `${sqlName(name)} AS ${this.window(definition)}`).join(', ')}`,
      order.length > 0 && `ORDER BY ${order.join(', ')}`,
    ];
    return clauses.filter(Boolean).join('\n');
  }

  /** A query as a table reference in a FROM clause. */
  private table(query: Query): string {
    switch (query.kind) {
      case 'view':
        return sqlName(this.viewOf(query.input!, this.definedNames));
      case 'cte':
        return sqlName(query.name);
      case 'range':
        return `range(${query.start}, ${query.end}, ${query.step})`;
      case 'values':
        return `VALUES ${query.rows.map((row) => `(${this.list(row)})`).join(`,\n  `)}`;
      case 'named': {
        let { input, columns } = query;
        // Of a table's own name and its alias, only the alias counts.
        for (; input.kind === 'named'; input = input.input) columns ??= input.columns;
        const table = ['join', 'lateral', 'pivot'].includes(input.kind) ? this.subquery(input) : this.table(input);
        const alias = sqlName(query.name) + (columns ? `(${names(columns)})` : '');
        return table === alias ? table : `${table} AS ${alias}`;
      }
      case 'join':
        return this.join(query);
      case 'lateral': {
        const { input, generator, name, columns } = query;
        const alias = `${sqlName(name ?? 'exploded')}${columns.length > 0 ? ` AS ${names(columns)}` : ''}`;
        return `${this.table(input)}\nLATERAL VIEW ${this.write(generator)} ${alias}`;
      }
      case 'sample': {
        const { high, seed } = query.draw;
        const isName = query.input.kind === 'view' || query.input.kind === 'cte';
        const table =
          query.input.kind === 'join'
            ? parenthesised(this.table(query.input))
            : isName
              ? this.table(query.input)
              : this.subquery(query.input);
        return `${table} TABLESAMPLE (${(100 * high).toFixed(12).replace(/\.?0+$/, '')} PERCENT) REPEATABLE (${seed! % 2 ** 31})`;
      }
      case 'pivot':
        return this.pivot(query);
      case 'unpivot':
        return this.unpivot(query);
      default:
        return this.subquery(query);
    }
  }

  private pivot({ input, aggregates, column, values }: QueryOf<'pivot'>): string {
    const columns = column.kind === 'call' ? `(${this.list(column.args)})` : this.write(column);
    const listed = values.map((value) => (value.kind === 'alias' ? this.entry(value) : this.write(value)));
    const entries = aggregates.map((aggregate) => this.entry(aggregate));
    return `${this.table(input)}\nPIVOT (${entries.join(', ')} FOR ${columns} IN (${listed.join(', ')}))`;
  }

  private unpivot({ input, keepsNulls, labelName, valueNames, groups }: QueryOf<'unpivot'>): string {
    const group = (list: string): string => (valueNames.length > 1 ? `(${list})` : list);
    const listed = groups.map(
      ({ columns, label }) => group(this.list(columns)) + (label === undefined ? '' : ` AS ${sqlName(label)}`),
    );
    const clause = `${group(names(valueNames))} FOR ${sqlName(labelName)} IN (${listed.join(', ')})`;
    // Spark leaves out nulls by a coalesce of the values, which fails on some mixes of types.
    const filtersAfter = !keepsNulls && valueNames.length > 1;
    const table = `${this.table(input)}\nUNPIVOT ${keepsNulls || filtersAfter ? 'INCLUDE NULLS ' : ''}(${clause})`;
    if (!filtersAfter) return table;
    const hasValue = valueNames.map((name) => `${sqlName(name)} IS NOT NULL`).join(' OR ');
    return parenthesised(`SELECT * FROM ${table}\nWHERE ${hasValue}`);
  }

  /** After LATERAL, a generator stays a call, since Spark cannot correlate a subquery on a map. */
  private lateralTable(query: Query): string {
    const { input, name, columns } = query.kind === 'named' ? query : { input: query };
    if (input.kind !== 'select' || !input.isTableFunction) return this.table(query);
    return this.write(input.items[0]) + (name ? ` AS ${sqlName(name)}` : '') + (columns ? `(${names(columns)})` : '');
  }

  private join({ left, right, criteria: { type, on, using, isLateral }, place }: QueryOf<'join'>): string {
    const sides = [left, right].map((side) => this.bindings.queries.get(side));
    const [key] = sides[0] && sides[1] ? mixedTypeKeys(sides[0], sides[1], using) : [];
    if (key) {
      throw errorAt(
        place,
        `"${key.name}" holds whole numbers on one side of this join and text on the other, and Spark would fail on text that is no number. ` +
          `Write the join with ON, as in ON a.${key.name} = b.${key.name}.`,
      );
    }
    const first = this.table(left);
    const isCompound = ['join', 'pivot', 'unpivot'].includes(right.kind);
    const second = isLateral
      ? `LATERAL ${this.lateralTable(right)}`
      : isCompound
        ? parenthesised(this.table(right))
        : this.table(right);
    const condition = on ? ` ON ${this.condition(on)}` : Array.isArray(using) ? ` USING (${names(using)})` : '';
    return `${first}\n${using === 'natural' ? 'NATURAL ' : ''}${JOINS[type]} ${second}${condition}`;
  }
}
