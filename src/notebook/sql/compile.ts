import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import type { SparkSession } from '../../api/spark.ts';
import { KindlingError } from '../../engine/core/common/errors.ts';
import type { Cell } from '../cell.ts';
import { provideBindings } from '../typescript/bindings.ts';
import { compileCell, type CompiledCell } from '../typescript/compile.ts';

const NAME = /^[\p{ID_Start}_]\p{ID_Continue}*$/u;
const QUERY = '$query';

/** The words that cannot name a variable, or that every cell below needs as they are. */
const RESERVED_WORDS = new Set(
  `arguments await break case catch class const continue debugger default delete do else enum eval export extends false
  finally for function if implements import in Infinity instanceof interface let NaN new null package private protected
  public return static super switch this throw true try typeof undefined var void while with yield`.split(/\s+/),
);

/** A SQL cell runs as one line of code that calls `spark.sql`, so that its plans and errors carry its place. */
export function compileSqlCell({ id, source, name }: Cell, spark: SparkSession): CompiledCell {
  if (name && !NAME.test(name)) {
    throw new KindlingError(
      `A SQL cell's name must be one word of letters, digits and _, such as "best", but it is "${name}".`,
      { site: { cell: id, line: 1 } },
    );
  }
  if (name && RESERVED_WORDS.has(name)) {
    throw new KindlingError(
      `A SQL cell's name is also a variable, and JavaScript reserves the word "${name}". Rename the cell, for example to "${name}_rows".`,
      { site: { cell: id, line: 1 } },
    );
  }
  const query = (): DataFrame => {
    const result = spark.sql(source);
    if (name) result.createOrReplaceTempView(name);
    return result;
  };
  const code = name ? `const ${name} = ${QUERY}(); ${name}` : `${QUERY}()`;
  const compiled = compileCell({ id, source: source.trim() ? code : '' });
  return {
    ...compiled,
    reads: [],
    evaluate: (context) => compiled.evaluate({ ...context, visible: provideBindings({ [QUERY]: query }) }),
  };
}
