import { checkArgument, is } from '../../engine/core/common/options.ts';
import type { WindowDefinition, WindowFrame } from '../../engine/sql/syntax/ast.ts';
import type { ColumnOrName } from './column.ts';
import { expressionOf, sortKeyOf } from './expressions.ts';

/** Columns given one by one, or in arrays. */
export type Columns = (ColumnOrName | readonly ColumnOrName[])[];

const definitions = new WeakMap<WindowSpec, WindowDefinition>();

export function definitionOf(window: WindowSpec): WindowDefinition {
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
