// Where Spark's schemas say that a value cannot be null. Whatever has no rule here may be null, which is never untrue.
import { anyOf, NOT_NULL, NULLABLE, partOf, partTypesOf, type Annotations } from '../../data/columns/annotations.ts';
import { fieldsOf, integerBits, isFloating, isIntegral, isNested, sameType } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Value } from '../../data/columns/values.ts';
import { isLambda, variableName, type Bound, type BoundOf } from '../bound.ts';
import { constantText } from '../functions/constants.ts';
import { fieldPosition } from '../functions/containers.ts';
import { byName } from '../functions/entry.ts';
import { everyOther } from '../functions/maps.ts';

/** By an attribute's id, or the name of a lambda's variable. */
export type Known = Map<number | string, Annotations>;

type Rule = (args: Annotations[], call: BoundOf<'call'>) => Annotations;

/** The digits of the greatest value, by an integer's bits. */
const INTEGER_DIGITS: Record<number, number> = { 8: 3, 16: 5, 32: 10, 64: 20 };

function someNullable(args: Annotations[]): boolean {
  return args.some(({ isNullable }) => isNullable);
}

/** A result that is null only if an argument is. */
function strict(partsOf: (args: Annotations[]) => Annotations[] = () => []): Rule {
  return (args) => ({ isNullable: someNullable(args), parts: partsOf(args) });
}

function fieldAt(struct: Annotations, position: number): Annotations {
  const field = partOf(struct, position);
  return { ...field, isNullable: field.isNullable || struct.isNullable };
}

function extraction([holder]: Annotations[], { args: [{ type }, name] }: BoundOf<'call'>): Annotations {
  if (type.kind === 'struct') return fieldAt(holder, fieldPosition(type.fields, constantText(name)!));
  if (type.kind === 'array' && name.type.kind === 'string' && type.element.kind === 'struct') {
    const field = fieldAt(partOf(holder, 0), fieldPosition(fieldsOf(type.element), constantText(name)!));
    return { isNullable: holder.isNullable, parts: [field] };
  }
  return { isNullable: true, parts: partOf(holder, type.kind === 'map' ? 1 : 0).parts };
}

const RULES = byName<Rule>({
  [`+ - * & | ^ ~ = != < <= > >= and or not in like ilike rlike regexp regexp_like contains startswith endswith abs
    negative positive pow power atan2 hypot shiftleft shiftright shiftrightunsigned bit_count upper ucase lower lcase initcap
    length len char_length character_length bit_length octet_length trim ltrim rtrim lpad rpad substring substr left
    substring_index instr locate position replace translate repeat space ascii char chr base64 unbase64 hex bin md5 sha sha1
    crc32 soundex levenshtein find_in_set regexp_replace regexp_extract year quarter month day dayofmonth dayofweek weekday
    dayofyear weekofyear hour minute second date_add dateadd date_sub datediff date_diff add_months months_between last_day
    date_format make_date timestamp_seconds size cardinality array_size array_position`.replace(/\s+/g, ' ')]: strict(),
  '<=> equal_null isnull isnotnull isnan hash xxhash64 rand random randn randstr uuid pi e monotonically_increasing_id spark_partition_id $tumbling_window':
    () => NOT_NULL,
  'concat_ws format_string printf': ([first]) => ({ isNullable: first.isNullable, parts: [] }),
  $in_set: ([value, list]) => ({ isNullable: someNullable([value, partOf(list, 0)]), parts: [] }),
  'coalesce greatest least': (args) => ({ ...anyOf(args), isNullable: args.every(({ isNullable }) => isNullable) }),
  case(args) {
    const results = anyOf(args.filter((_, i) => i % 2 === 1 || i === args.length - 1));
    return { ...results, isNullable: results.isNullable || args.length % 2 === 0 };
  },
  'split regexp_extract_all sequence': strict(() => [NOT_NULL]),
  'reverse sort_array array_sort array_distinct array_except shuffle slice filter': strict(([array]) => array.parts),
  'concat array_union': strict((args) => anyOf(args).parts),
  array: (args, { type }) => ({ isNullable: false, parts: args.length > 0 ? [anyOf(args)] : withoutNulls(type).parts }),
  array_repeat: ([element, count]) => ({ isNullable: count.isNullable, parts: [element] }),
  'array_contains exists forall': (args) => ({ isNullable: someNullable([...args, partOf(args[0], 0)]), parts: [] }),
  flatten: ([outer]) => ({ isNullable: someNullable([outer, partOf(outer, 0)]), parts: partOf(outer, 0).parts }),
  transform: ([array, body]) => ({ isNullable: array.isNullable, parts: [body] }),
  $zip: strict(() => [NOT_NULL]),
  'map create_map': (args) => ({
    isNullable: false,
    parts: [{ ...anyOf(everyOther(args, 0)), isNullable: false }, anyOf(everyOther(args, 1))],
  }),
  'map_keys map_values': strict(),
  map_entries: strict(([map]) => [entryOf(map)]),
  named_struct: (args) => ({ isNullable: false, parts: everyOther(args, 1) }),
  $field: ([struct], { args: [, position] }) => fieldAt(struct, (position as BoundOf<'constant'>).value as number),
  '[] element_at try_element_at get': extraction,
  with_metadata: ([value], { args: [, json] }) => ({ ...value, metadata: constantText(json) }),
});

/** A map's entry, as a struct of the key and the value. */
export function entryOf(map: Annotations): Annotations {
  return { isNullable: false, parts: [{ ...partOf(map, 0), isNullable: false }, partOf(map, 1)] };
}

function withoutNulls(type: DataType): Annotations {
  return { isNullable: false, parts: partTypesOf(type).map(withoutNulls) };
}

function ofConstant(value: Value, type: DataType): Annotations {
  if (value === null) return NULLABLE;
  if (type.kind !== 'array') return NOT_NULL;
  const elements = (value as Value[]).map((element) => ofConstant(element, type.element));
  return elements.length > 0 ? { isNullable: false, parts: [anyOf(elements)] } : withoutNulls(type);
}

function wholeDigits(type: DataType): number {
  if (type.kind === 'decimal') return type.precision - type.scale;
  return INTEGER_DIGITS[integerBits(type)] ?? Infinity;
}

/** Spark says so of every cast that could give null without ANSI mode, though with it most of them fail instead. */
function castMayGiveNull(from: DataType, to: DataType): boolean {
  if (sameType(from, to)) return false;
  if (from.kind === 'string') return to.kind !== 'string' && to.kind !== 'binary';
  if (to.kind === 'string' || isNested(to)) return false;
  if (to.kind === 'decimal') {
    const rounds = from.kind === 'decimal' && from.scale > to.scale;
    return wholeDigits(to) < wholeDigits(from) + Number(rounds);
  }
  if (to.kind === 'date') return !from.kind.startsWith('timestamp') && from.kind !== 'date';
  if (from.kind === 'date') return !to.kind.startsWith('timestamp');
  if (to.kind === 'timestamp') return isFloating(from);
  return (
    isIntegral(to) && (isFloating(from) || from.kind === 'decimal' || (from.kind === 'timestamp' && to.kind !== 'long'))
  );
}

function ofCast(operand: Annotations, from: DataType, to: DataType): Annotations {
  const partsBefore = partTypesOf(from);
  return {
    isNullable: operand.isNullable || castMayGiveNull(from, to),
    parts: partTypesOf(to).map((part, i) =>
      partsBefore[i] ? ofCast(partOf(operand, i), partsBefore[i], part) : NULLABLE,
    ),
  };
}

/** The first variable of a lambda over an array is its element. Of any other, nothing is known. */
function ofLambda([body, ...variables]: Bound[], call: BoundOf<'call'>, known: Known): Annotations {
  const isOfElements = ['transform', 'filter', 'exists', 'forall'].includes(call.name);
  const own = isOfElements ? [partOf(annotate(call.args[0], known), 0), NOT_NULL] : [];
  variables.forEach((variable, i) => known.set(variableName(variable)!, own[i] ?? NULLABLE));
  return annotate(body, known);
}

function ofCall(call: BoundOf<'call'>, known: Known): Annotations {
  const variable = variableName(call);
  if (variable) return known.get(variable) ?? NULLABLE;
  const rule = RULES.get(call.name);
  if (!rule) return NULLABLE;
  const args = call.args.map((arg) =>
    isLambda(arg) ? ofLambda((arg as BoundOf<'call'>).args, call, known) : annotate(arg, known),
  );
  return rule(args, call);
}

export function annotate(expression: Bound, known: Known): Annotations {
  switch (expression.kind) {
    case 'attribute':
      return known.get(expression.id) ?? NULLABLE;
    case 'constant': {
      const { value, type, castFrom } = expression;
      return castFrom && castMayGiveNull(castFrom, type) ? NULLABLE : ofConstant(value, type);
    }
    case 'cast': {
      const [operand] = expression.args;
      return expression.orNull ? NULLABLE : ofCast(annotate(operand, known), operand.type, expression.type);
    }
    case 'call':
      return ofCall(expression, known);
    case 'python':
      return expression.annotations;
    case 'udf':
      return NULLABLE;
  }
}
