import { KindlingError } from '../../../engine/core/common/errors.ts';
import { checkArgument, is } from '../../../engine/core/common/options.ts';
import { LONG } from '../../../engine/data/columns/data-types.ts';
import { call, connect } from '../../../engine/sql/syntax/ast.ts';
import type { Expression, WindowDefinition, WindowFrame } from '../../../engine/sql/syntax/ast.ts';
import { operate } from '../../../engine/sql/syntax/chains.ts';
import { expressionText } from '../../../engine/sql/syntax/expression-text.ts';
import { parseTypeText } from '../../../engine/sql/syntax/parse.ts';
import { toOutput, type Output } from '../../outputs/output.ts';
import {
  columnReference,
  contentsOf,
  ExpressionHolder,
  expressionOf,
  here,
  operandOf,
  patternOf,
  sortKeyOf,
} from './expressions.ts';

/** A column, or the name of one. */
export type ColumnOrName = Column | string;

/** Columns given one by one, or in arrays. */
export type Columns = (ColumnOrName | readonly ColumnOrName[])[];

/** A column or a constant. A string here is a constant: write `F.col(name)` for a column. */
export type Operand = Column | string | number | bigint | boolean | Date | Uint8Array | null;

export function callOf(name: string, args: Expression[]): Column {
  return new Column(call(name, args, here()));
}

/** An expression over the columns of a DataFrame. It holds no data. */
export class Column extends ExpressionHolder {
  #apply(name: string, ...others: unknown[]): Column {
    return callOf(name, [expressionOf(this), ...others.map(operandOf)]);
  }

  /** A whole constant counts as a bigint, so that `days.multiply(86_400_000)` does not overflow an int. */
  #compute(name: string, other: unknown): Column {
    const widened = (operand: Expression): Expression =>
      operand.kind === 'literal' && operand.type.kind === 'int' ? { ...operand, type: LONG } : operand;
    return new Column(operate(name, widened(expressionOf(this)), widened(operandOf(other)), here()));
  }

  #ordered(descending: boolean, nullsFirst: boolean): Column {
    const expression = expressionOf(this);
    return new Column(expression, { expression, descending, nullsFirst });
  }

  #cast(type: string, orNull: boolean): Column {
    checkArgument('The type', type, is.text);
    return new Column({
      kind: 'cast',
      operand: expressionOf(this),
      target: parseTypeText(type),
      orNull,
      place: here(),
    });
  }

  #continueCase(method: string, more: Expression[]): Column {
    const open = expressionOf(this);
    if (open.kind === 'call' && open.name === 'case' && open.args.length % 2 === 0)
      return callOf('case', [...open.args, ...more]);
    throw new KindlingError(`${method} must follow F.when or another when.`);
  }

  /** `+` */
  plus(other: Operand): Column {
    return this.#compute('+', other);
  }

  /** `-` */
  minus(other: Operand): Column {
    return this.#compute('-', other);
  }

  /** `*` */
  multiply(other: Operand): Column {
    return this.#compute('*', other);
  }

  /** `/`, which gives a double, or for decimals a decimal. A zero divisor is an error: `F.try_divide` gives null instead. */
  divide(other: Operand): Column {
    return new Column(operate('/', expressionOf(this), operandOf(other), here()));
  }

  /** The remainder, with the sign of this column. */
  mod(other: Operand): Column {
    return new Column(operate('%', expressionOf(this), operandOf(other), here()));
  }

  /** `=`, which is null if either side is. */
  equalTo(other: Operand): Column {
    return this.#apply('=', other);
  }

  /** `!=`, which is null if either side is. */
  notEqual(other: Operand): Column {
    return this.#apply('!=', other);
  }

  /** Like `equalTo`, but null equals null, and the result is never null. */
  eqNullSafe(other: Operand): Column {
    return this.#apply('<=>', other);
  }

  /** Greater than. */
  gt(other: Operand): Column {
    return this.#apply('>', other);
  }

  /** Greater than or equal to. */
  geq(other: Operand): Column {
    return this.#apply('>=', other);
  }

  /** Less than. */
  lt(other: Operand): Column {
    return this.#apply('<', other);
  }

  /** Less than or equal to. */
  leq(other: Operand): Column {
    return this.#apply('<=', other);
  }

  /** Whether the value lies between the two, inclusive. */
  between(low: Operand, high: Operand): Column {
    return this.#apply('between', low, high);
  }

  /** Whether the value is among these, which are given one by one, or as an array or a Set. */
  isin(...values: (Operand | readonly Operand[] | ReadonlySet<Operand>)[]): Column {
    const list = values.flatMap((value): unknown[] =>
      Array.isArray(value) || value instanceof Set ? [...value] : [value],
    );
    return callOf('in', [expressionOf(this), ...list.map(operandOf)]);
  }

  /** Logical and. `other` is not evaluated where this is false. */
  and(other: Column | boolean): Column {
    return new Column(connect('and', expressionOf(this), operandOf(other), here()));
  }

  /** Logical or. `other` is not evaluated where this is true. */
  or(other: Column | boolean): Column {
    return new Column(connect('or', expressionOf(this), operandOf(other), here()));
  }

  /** The opposite of this condition. Null stays null. */
  not(): Column {
    return this.#apply('not');
  }

  /** Whether the value is null. */
  isNull(): Column {
    return this.#apply('isnull');
  }

  /** Whether there is a value. */
  isNotNull(): Column {
    return this.#apply('isnotnull');
  }

  /** Whether the value is NaN. Null is not. */
  isNaN(): Column {
    return this.#apply('isnan');
  }

  /** SQL's LIKE: `%` stands for any text, and `_` for one character. */
  like(pattern: string): Column {
    return this.#apply('like', pattern);
  }

  /** `like`, in any letter case. */
  ilike(pattern: string): Column {
    return this.#apply('ilike', pattern);
  }

  /** Whether the regular expression matches some part of the text. */
  rlike(pattern: string | RegExp): Column {
    return callOf('rlike', [expressionOf(this), patternOf(pattern)]);
  }

  /** Whether the text has this in it. Letter case counts. */
  contains(part: Column | string): Column {
    return this.#apply('contains', part);
  }

  /** Whether the text begins with this. Letter case counts. */
  startsWith(part: Column | string): Column {
    return this.#apply('startswith', part);
  }

  /** Whether the text ends with this. Letter case counts. */
  endsWith(part: Column | string): Column {
    return this.#apply('endswith', part);
  }

  /** A substring. `start` counts from 1, or from -1 at the end. */
  substr(start: Column | number, length: Column | number): Column {
    return this.#apply('substring', start, length);
  }

  /** An array's element, counting from 0, or a map's value. */
  getItem(key: Operand): Column {
    return this.#apply('[]', key);
  }

  /** A struct's field. */
  getField(name: string): Column {
    return this.#apply('[]', name);
  }

  /** The struct with this field added or replaced. A name such as `'a.b'` reaches into a nested struct. */
  withField(name: string, value: Operand): Column {
    return this.#atField(name, (struct, field) => struct.#apply('with_field', field, value));
  }

  /** The struct without these fields, which may be nested, as `'a.b'` is. */
  dropFields(...names: string[]): Column {
    const drop = (struct: Column, field: string): Column => struct.#apply('drop_field', field);
    return names.reduce<Column>((struct, name) => struct.#atField(name, drop), this);
  }

  #atField(name: string, change: (struct: Column, field: string) => Column): Column {
    checkArgument("A field's name", name, is.text);
    const reference = columnReference(name);
    const changeAt = (struct: Column, [field, ...rest]: string[]): Column =>
      rest.length === 0
        ? change(struct, field)
        : struct.#apply('with_field', field, changeAt(struct.getField(field), rest));
    return changeAt(this, reference.kind === 'column' ? reference.path : [name]);
  }

  /** `&` of whole numbers. */
  bitwiseAND(other: Operand): Column {
    return this.#apply('&', other);
  }

  /** `|` of whole numbers. */
  bitwiseOR(other: Operand): Column {
    return this.#apply('|', other);
  }

  /** `^` of whole numbers. */
  bitwiseXOR(other: Operand): Column {
    return this.#apply('^', other);
  }

  /** Converts to a type such as `'int'`, `'double'`, `'string'` or `'date'`. A value that does not convert is an error. */
  cast(type: string): Column {
    return this.#cast(type, false);
  }

  /** Like `cast`, with null for a value that does not convert. */
  try_cast(type: string): Column {
    return this.#cast(type, true);
  }

  /** Names the column. Give several names for the columns of `posexplode`, or of an exploded map. */
  as(name: string | readonly string[]): Column {
    const names = [name].flat();
    checkArgument('The name of a column', name, is.either(is.text, is.arrayOf(is.text)));
    return new Column({ kind: 'alias', operand: expressionOf(this), names, place: here() });
  }

  /** The same as `as`. */
  alias(name: string | readonly string[]): Column {
    return this.as(name);
  }

  /** For `orderBy`: ascending, with nulls first. */
  asc(): Column {
    return this.#ordered(false, true);
  }

  /** For `orderBy`: descending, with nulls last. */
  desc(): Column {
    return this.#ordered(true, false);
  }

  /** For `orderBy`: ascending, with nulls first. */
  asc_nulls_first(): Column {
    return this.#ordered(false, true);
  }

  /** For `orderBy`: ascending, with nulls last. */
  asc_nulls_last(): Column {
    return this.#ordered(false, false);
  }

  /** For `orderBy`: descending, with nulls first. */
  desc_nulls_first(): Column {
    return this.#ordered(true, true);
  }

  /** For `orderBy`: descending, with nulls last. */
  desc_nulls_last(): Column {
    return this.#ordered(true, false);
  }

  /** Another case, after `F.when`. */
  when(condition: Column, value: Operand): Column {
    return this.#continueCase('when', [expressionOf(condition), operandOf(value)]);
  }

  /** The value where no case of `F.when` holds. Without it, that is null. */
  otherwise(value: Operand): Column {
    return this.#continueCase('otherwise', [operandOf(value)]);
  }

  /** Computes an aggregate or a window function for each row over its window: by default, all the rows. */
  over(window: WindowSpec = new WindowSpec()): Column {
    checkArgument('The window', window, is.instanceOf(WindowSpec, 'made by Window.partitionBy or Window.orderBy'));
    const windowed = expressionOf(this);
    if (windowed.kind === 'call' && !windowed.over) return new Column({ ...windowed, over: definitionOf(window) });
    throw new KindlingError(
      'over must come straight after an aggregate or a window function, as in F.sum(...).over(window).as(name).',
    );
  }

  override toString(): string {
    return expressionText(contentsOf(this).expression);
  }

  [toOutput](): Output {
    return { kind: 'value', text: `Column ${this.toString()}` };
  }

  /** Throws, because JavaScript's operators would otherwise silently give NaN or false. */
  [Symbol.toPrimitive](hint: string): string {
    if (hint === 'string') return this.toString();
    throw new KindlingError(
      "JavaScript's operators do not work on a column. Use its methods, as in F.col('a').gt(1), or write the expression as text: 'a > 1'.",
    );
  }
}

const definitions = new WeakMap<WindowSpec, WindowDefinition>();

function definitionOf(window: WindowSpec): WindowDefinition {
  return definitions.get(window) ?? { partitionBy: [], orderBy: [] };
}

/** The rows that a window function sees for each row. Start from `Window`. */
export class WindowSpec {
  /** As a bound of a frame: the first row of the partition. */
  readonly unboundedPreceding = -Infinity;
  /** As a bound of a frame: the last row of the partition. */
  readonly unboundedFollowing = Infinity;
  /** As a bound of a frame: the row itself. */
  readonly currentRow = 0;

  #with(change: Partial<WindowDefinition>): WindowSpec {
    const window = new WindowSpec();
    definitions.set(window, { ...definitionOf(this), ...change });
    return window;
  }

  #framed(unit: WindowFrame['unit'], start: number, end: number): WindowSpec {
    checkArgument('The start of a frame', start, is.number());
    checkArgument('The end of a frame', end, is.number());
    return this.#with({ frame: { unit, start, end } });
  }

  /** Each row sees only the rows that agree with it in these columns. */
  partitionBy(...columns: Columns): WindowSpec {
    return this.#with({ partitionBy: columns.flat().map(expressionOf) });
  }

  /** Orders each partition. An aggregate then covers the rows up to the current one and its ties, unless a frame is set. */
  orderBy(...columns: Columns): WindowSpec {
    return this.#with({ orderBy: columns.flat().map(sortKeyOf) });
  }

  /** A frame by position: `rowsBetween(-2, 0)` is the current row and the two before it. */
  rowsBetween(start: number, end: number): WindowSpec {
    return this.#framed('rows', start, end);
  }

  /** A frame by the value of the order's column: over dates, `rangeBetween(-6, 0)` is the last seven days. */
  rangeBetween(start: number, end: number): WindowSpec {
    return this.#framed('range', start, end);
  }
}
