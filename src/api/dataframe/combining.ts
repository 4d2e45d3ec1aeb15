import { checkOptions, is } from '../../engine/core/common/options.ts';
import { join, setOperation, unionByName } from '../../engine/sql/operators/combining.ts';
import { DataFrameActions } from './actions.ts';
import { joinCriteria, type JoinTypeName } from './arguments.ts';
import type { Column } from './column.ts';
import type { DataFrame } from './dataframe.ts';
import { derive } from './derive.ts';

/** The methods of a DataFrame that take another. */
export abstract class DataFrameCombining extends DataFrameActions {
  /**
   * Joins on columns that both sides name alike, which then appear once, or on a condition. Null matches nothing. A whole
   * number matches text by its digits: 10 matches `'10'`, and not `'010'`.
   */
  join(other: DataFrame, on?: string | readonly string[] | Column, how: JoinTypeName = 'inner'): DataFrame {
    return derive(this, join, joinCriteria(on, how), other);
  }

  /** Every row with every row of the other. */
  crossJoin(other: DataFrame): DataFrame {
    return derive(this, join, { type: 'cross' }, other);
  }

  /** These rows and then the other's, with columns matched by position. Duplicates stay. */
  union(other: DataFrame): DataFrame {
    return derive(this, setOperation, { operator: 'union', all: true }, other);
  }

  /** The same as `union`. */
  unionAll(other: DataFrame): DataFrame {
    return this.union(other);
  }

  /** Like `union`, with columns matched by name. */
  unionByName(other: DataFrame, options: { allowMissingColumns?: boolean } = {}): DataFrame {
    const { allowMissingColumns = false } = checkOptions('unionByName', options, { allowMissingColumns: is.boolean });
    return derive(this, unionByName, { allowMissingColumns }, other);
  }

  /** The distinct rows that the other has too. */
  intersect(other: DataFrame): DataFrame {
    return derive(this, setOperation, { operator: 'intersect', all: false }, other);
  }

  /** Like `intersect`, with each row as often as the side that has it less. */
  intersectAll(other: DataFrame): DataFrame {
    return derive(this, setOperation, { operator: 'intersect', all: true }, other);
  }

  /** The distinct rows that the other lacks. */
  except(other: DataFrame): DataFrame {
    return derive(this, setOperation, { operator: 'except', all: false }, other);
  }

  /** The same as `except`. */
  subtract(other: DataFrame): DataFrame {
    return this.except(other);
  }

  /** Like `except`, but each row of the other removes only one copy. */
  exceptAll(other: DataFrame): DataFrame {
    return derive(this, setOperation, { operator: 'except', all: true }, other);
  }
}
