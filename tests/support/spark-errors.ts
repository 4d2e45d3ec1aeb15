import { expect } from 'vitest';

const BAD_ARGUMENTS = /^(\w+|The operator \S+) cannot take /;
const DIVISION_BY_ZERO = /^Division by zero/;
const NO_COLUMN = /^There is no column "/;
const NO_ORDINAL = /^There is no column \d+: the select list/;
const NO_REGEX_GROUP = /^The regular expression has no group/;
const NOT_GROUPED = /is neither grouped nor aggregated/;
const SUBQUERY_WIDTH = /^This subquery must select .*, but it selects/;

/** For each error class that Spark gave in the fixtures, the messages with which Kindling reports that kind of error. */
const MESSAGES: Record<string, RegExp | RegExp[]> = {
  AMBIGUOUS_REFERENCE: /^The name ".*" is ambiguous/,
  ARITHMETIC_OVERFLOW: /overflows an? (\d+-bit integer|decimal)/,
  BINARY_ARITHMETIC_OVERFLOW: /overflows an? (8|16)-bit integer/,
  ASSIGNMENT_ARITY_MISMATCH: /column names were given, but there are/,
  CANNOT_PARSE_TIMESTAMP: /is no date of the pattern/,
  CAST_INVALID_INPUT: /^The string '.*' cannot be cast/,
  CAST_OVERFLOW: /^The \S+ \S+ cannot be cast to (big|small|tiny)?int/,
  CONVERSION_INVALID_INPUT: /Use try_to_binary/,
  'DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES': /^The operator \S+ cannot take /,
  'DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION': /is of type .+, which cannot be cast/,
  'DATATYPE_MISMATCH.DATA_DIFF_TYPES': BAD_ARGUMENTS,
  'DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN': /^A condition must be true or false/,
  'DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH': SUBQUERY_WIDTH,
  'DATATYPE_MISMATCH.INVALID_ORDERING_TYPE': /which has no order/,
  'DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE': /^A RANGE frame with a distance needs/,
  'DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON': /^This window frame starts after it ends/,
  'DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE': [BAD_ARGUMENTS, /^The lambda of \w+ must give/],
  'DATATYPE_MISMATCH.CANNOT_DROP_ALL_FIELDS': /is the struct's last field/,
  'DATATYPE_MISMATCH.INVALID_MAP_KEY_TYPE': BAD_ARGUMENTS,
  'DATATYPE_MISMATCH.NON_FOLDABLE_INPUT': /must be a constant/,
  'DATATYPE_MISMATCH.STACK_COLUMN_DIFF_TYPES': /^Column \d+ of stack has both/,
  'DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE': /^A percentile is a constant from 0 to 1/,
  'DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION': /^There is no date with/,
  'DATATYPE_MISMATCH.HASH_MAP_TYPE': BAD_ARGUMENTS,
  'DATATYPE_MISMATCH.INPUT_SIZE_NOT_ONE': /^mask replaces by one character/,
  DISTINCT_WINDOW_FUNCTION_UNSUPPORTED: /^DISTINCT is not supported over a window/,
  DIVIDE_BY_ZERO: DIVISION_BY_ZERO,
  DUPLICATED_MAP_KEY: /^A map was given the key .* twice/,
  FIELD_NOT_FOUND: /^There is no field "/,
  GROUP_BY_POS_AGGREGATE: /^The aggregate \w+ cannot be used in a grouping key/,
  GROUP_BY_POS_OUT_OF_RANGE: NO_ORDINAL,
  INCOMPATIBLE_COLUMN_TYPE: /^Column \d+ of \w+ .* on one side and .* on the other/,
  'INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION': /is not supported in the date pattern/,
  INTERVAL_DIVIDED_BY_ZERO: DIVISION_BY_ZERO,
  INVALID_ARRAY_INDEX: /^The index \S+ is outside an array/,
  'INVALID_FORMAT.ESC_AT_THE_END': /^In the LIKE pattern .* must be followed by/,
  INVALID_EXTRACT_FIELD: /^An interval .* has no part/,
  'INVALID_FORMAT.MISMATCH_INPUT': /is no number of the format/,
  'INVALID_FORMAT.ESC_IN_THE_MIDDLE': /^In the LIKE pattern .* must be followed by/,
  INVALID_INDEX_OF_ZERO: /counts from 1, .* but it was given 0/,
  'INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH': /^The rows of VALUES must all have as many columns/,
  INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION: /cannot be added to a date/,
  'INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES': /^The parameters of a lambda need different names/,
  'INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION': /^A lambda can only be an argument/,
  'INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH': /^The lambda of \w+ must have/,
  'INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE': /^LIMIT and OFFSET take a whole number that is not negative/,
  'INVALID_PARAMETER_VALUE.CHARSET': /^There is no character set/,
  'INVALID_PARAMETER_VALUE.ZERO_INDEX': /^format_string cannot read/,
  INVALID_NUMERIC_LITERAL_RANGE: /^The number \S+ does not fit/,
  'INVALID_PARAMETER_VALUE.PATTERN': /^The regular expression ".*" cannot be used/,
  'INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX': NO_REGEX_GROUP,
  INVALID_REGEXP_REPLACE: [/^A \$ in a replacement must name a group/, /^A replacement cannot end/, NO_REGEX_GROUP],
  'INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN': SUBQUERY_WIDTH,
  INVALID_TIMEZONE: /is not a time zone/,
  INVALID_TYPED_LITERAL: /is not a valid (binary|date|timestamp)/,
  INVALID_URL: /is not a valid URL/,
  INVALID_WHERE_CONDITION: /^The aggregate \w+ cannot be used in a filter/,
  'INVALID_WITHIN_GROUP_EXPRESSION.MISMATCH_WITH_DISTINCT_INPUT': /^With DISTINCT, listagg can be ordered only/,
  'INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING': /^Write \w+\(p\) WITHIN GROUP/,
  'INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX': /takes no WITHIN GROUP/,
  MALFORMED_CHARACTER_CODING: [/cannot be written in/, /^The bytes \w+ are not valid/],
  'MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION': /^from_(json|csv) cannot read/,
  MISSING_AGGREGATION: NOT_GROUPED,
  MISSING_GROUP_BY: [NOT_GROUPED, /^The lambda's parameter \w+ cannot be used in an aggregate/],
  MISSING_WINDOW_SPECIFICATION: /^There is no window "/,
  NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION: /^A frequency of percentile cannot be negative/,
  NESTED_AGGREGATE_FUNCTION: /^The aggregate \w+ cannot be used in another aggregate/,
  NULL_MAP_KEY: /^The key of a map cannot be null/,
  NUM_COLUMNS_MISMATCH: /^Both sides of \w+ need as many columns/,
  'NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION': /cannot be cast to decimal|overflows a decimal/,
  ORDER_BY_POS_OUT_OF_RANGE: NO_ORDINAL,
  PARSE_SYNTAX_ERROR: /^Expected .*, but /,
  REMAINDER_BY_ZERO: DIVISION_BY_ZERO,
  SCALAR_SUBQUERY_TOO_MANY_ROWS: /^A subquery that is used as a value gave more than one row/,
  TABLE_OR_VIEW_NOT_FOUND: /^There is no view or saved table "/,
  // Spark also gives this class for a column that GROUP BY or DISTINCT has dropped.
  'UNRESOLVED_COLUMN.WITH_SUGGESTION': [NO_COLUMN, NOT_GROUPED, /^After DISTINCT, rows can be ordered only/],
  UNRESOLVED_ROUTINE: /^The function \w+ is not supported/,
  UNRESOLVED_USING_COLUMN_FOR_JOIN: NO_COLUMN,
  UNSUPPORTED_EXPR_FOR_WINDOW: /is no aggregate or window function/,
  'UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.HIGHER_ORDER_FUNCTION': /^A lambda cannot hold a subquery/,
  USER_RAISED_EXCEPTION: /^too large/,
  WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE: /needs a window\. /,
  'WRONG_NUM_ARGS.WITHOUT_SUGGESTION': BAD_ARGUMENTS,
  _LEGACY_ERROR_TEMP_0063: /is not a valid interval/,
  _LEGACY_ERROR_TEMP_1034: /^A window function cannot be used in a filter/,
  _LEGACY_ERROR_TEMP_1037: /needs a window with an order/,
  _LEGACY_ERROR_TEMP_1201: /^Only one side of unionByName has the column/,
};

/** What such an error must match. An internal error keeps its own name, such as TypeError, when it crosses threads. */
export function errorOfClass(errorClass: string) {
  if (!Object.hasOwn(MESSAGES, errorClass)) throw new Error(`No message is listed for the class ${errorClass}.`);
  const sources = [MESSAGES[errorClass]].flat().map(({ source }) => source);
  return { name: 'KindlingError', message: expect.stringMatching(sources.join('|')) };
}
