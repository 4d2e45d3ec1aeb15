import { ACCUMULATORS } from '../../../src/io/documents/query/accumulators.ts';
import { EXPRESSION_OPERATORS } from '../../../src/io/documents/query/expressions.ts';
import { FIELD_OPERATORS, FILTER_OPERATORS } from '../../../src/io/documents/query/filter.ts';
import { STAGES } from '../../../src/io/documents/query/pipeline.ts';
import { UPDATE_OPERATORS } from '../../../src/io/documents/query/update-operators.ts';
import { WINDOW_OPERATORS } from '../../../src/io/documents/query/window-operators.ts';

/** All that the embedded store accepts, under the manual's headings. */
export const ACCEPTED_OPERATORS = {
  Filters: Object.keys({ ...FIELD_OPERATORS, ...FILTER_OPERATORS }),
  Updates: Object.keys(UPDATE_OPERATORS),
  Stages: Object.keys(STAGES),
  Accumulators: Object.keys(ACCUMULATORS),
  Windows: Object.keys(WINDOW_OPERATORS),
  Expressions: Object.keys(EXPRESSION_OPERATORS),
};
