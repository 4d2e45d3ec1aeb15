import { AGGREGATE_FUNCTIONS } from '../../engine/sql/analysis/aggregate-functions.ts';
import { SHORTHANDS } from '../../engine/sql/analysis/shorthands.ts';
import { WINDOW_FUNCTIONS } from '../../engine/sql/analysis/windows.ts';
import { SCALAR_FUNCTIONS } from '../../engine/sql/functions/registry.ts';

export const FUNCTION_NAMES = [
  ...SCALAR_FUNCTIONS.keys(),
  ...SHORTHANDS.keys(),
  ...AGGREGATE_FUNCTIONS.keys(),
  ...WINDOW_FUNCTIONS,
  'struct',
  'explode',
];

export const KEYWORDS =
  `ALL, AND, ANTI JOIN, AS, ASC, BETWEEN, CASE, CAST, CREATE OR REPLACE TEMP VIEW, CROSS JOIN, CURRENT ROW,
  DESC, DISTINCT, ELSE, END, EXCEPT, EXISTS, FALSE, FILTER, FOLLOWING, FROM, FULL JOIN, GROUP BY, HAVING, IN, INNER JOIN,
  INTERSECT, IS NOT NULL, IS NULL, JOIN, LEFT JOIN, LIKE, LIMIT, NOT, NULL, NULLS FIRST, NULLS LAST, OFFSET, ON, OR,
  ORDER BY, OVER, PARTITION BY, PRECEDING, RIGHT JOIN, ROWS BETWEEN, SELECT, SEMI JOIN, THEN, TRUE, UNBOUNDED, UNION,
  UNION ALL, USING, VALUES, WHEN, WHERE, WITH`.split(/,\s+/);
