import { shipClosure, type Closure, type ShippedClosure } from '../../data/closures/closure.ts';
import { BOOLEAN, INT, LONG, STRING, typeName, NULL } from '../../data/columns/data-types.ts';
import { mergeTypes } from '../../data/columns/infer-type.ts';
import type { DataType } from '../../data/columns/types.ts';
import { argsOf, boundText, constant, semanticKey, usesVariables, type Attribute, type Bound } from '../bound.ts';
import { inferUdfType } from '../codegen/udf.ts';
import { allowsCount } from '../functions/entry.ts';
import { extend, type Logical } from '../logical.ts';
import { toTable } from '../physical/query-execution.ts';
import type { Call, Expression, ExpressionOf, PythonClosure, Select, SortKey } from '../syntax/ast.ts';
import { expressionText } from '../syntax/expression-text.ts';
import { errorAt, type Place } from '../syntax/place.ts';
import { AGGREGATE_FUNCTIONS, type AggregateUse } from './aggregate-functions.ts';
import type { Environment } from './analysis.ts';
import { NewOuterColumn } from './correlation.ts';
import { FUNCTIONS, LISTED_FUNCTIONS } from './function-table.ts';
import { isGenerator } from './generators.ts';
import type { Grouping } from './grouping.ts';
import { inputFileOf, withInputFile } from './input-file.ts';
import { LambdaScope, takesLambdas } from './lambdas.ts';
import { withOrderKey } from './ordered-aggregates.ts';
import { findColumn, unknownColumn, type Relation } from './relation.ts';
import { SHORTHANDS } from './shorthands.ts';
import { sparkName } from './spark-names.ts';
import { expandStar, type SelectItem } from './stars.ts';
import { fieldName } from './structs.ts';
import { bindSubquery } from './subqueries.ts';
import {
  apply,
  applyIn,
  coerceJoinKeys,
  cast,
  castTo,
  checkOrderable,
  getField,
  mismatch,
  unknownFunction,
} from './typing.ts';
import { bindWindow, countInPlaceOf, WINDOW_FUNCTIONS } from './windows.ts';

interface BinderOptions {
  /** The clause's name, for errors. Window functions are allowed only if it is absent. */
  clause?: string;
  seesHidden?: boolean;
  isJoinCondition?: boolean;
  windows?: Select['windows'];
  /** Above an aggregation: its keys, and the values of the expressions that it computed. */
  grouping?: Grouping;
  /** That grouping's keys, in terms of its input. */
  keys?: readonly Bound[];
  aggregated?: Map<Expression, Bound>;
  /** Resolves a name against the select list. `inInput` resolves the same name against the input. */
  alias?: (name: string, inInput: () => Bound | undefined) => Promise<Bound | undefined> | Bound | undefined;
}

/** Binds expressions to a relation's columns. Windows and subqueries add steps to `node` as they are met. */
export class Binder {
  node: Logical;
  private readonly materialised = new Map<string, Attribute>();
  /** In a `$chain`, the type of the segment before the one that is being bound. */
  private previous: DataType | undefined;
  private readonly lambdas = new LambdaScope((expression) => this.resolve(expression));

  constructor(
    readonly environment: Environment,
    readonly input: Relation,
    public options: BinderOptions = {},
  ) {
    this.node = input.node;
  }

  /** In a correlated subquery, the columns that tell which outer row a row belongs to. */
  get outerColumns(): Attribute[] {
    return this.environment.isDirect ? this.environment.outer!.columns : [];
  }

  async bind(expression: Expression, isPredicate = false): Promise<Bound> {
    return this.lift(await this.resolve(expression, isPredicate), expression.place);
  }

  async bindAll(expressions: readonly Expression[]): Promise<Bound[]> {
    return (await this.resolveAll(expressions)).map((value) => this.lift(value, expressions[0].place));
  }

  async bindCondition(expression: Expression): Promise<Bound> {
    const condition = await this.bind(expression, true);
    if (condition.type.kind === 'boolean' || condition.type.kind === 'null') return castTo(condition, BOOLEAN);
    throw errorAt(
      expression.place,
      `A condition must be true or false, but ${boundText(condition)} is of type ${typeName(condition.type)}. Compare it with something.`,
      { condition: 'DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN' },
    );
  }

  async bindSortKeys(keys: readonly SortKey[]): Promise<SortKey<Attribute>[]> {
    const bound: SortKey<Attribute>[] = [];
    for (const key of keys) {
      const expression = await this.bind(key.expression);
      checkOrderable(expression, key.expression.place);
      bound.push({ ...key, expression: this.materialise(expression) });
    }
    return bound;
  }

  async bindAggregateUse(call: Call): Promise<AggregateUse> {
    const countsRows =
      call.name === 'count' && !call.distinct && call.args.length === 1 && call.args[0].kind === 'star';
    const args = countsRows ? [constant(1, LONG)] : await this.bindAll(call.args);
    const order: SortKey<Bound>[] = [];
    for (const key of call.withinGroup ?? []) order.push({ ...key, expression: await this.bind(key.expression) });
    return {
      ...call,
      args: withOrderKey(call, args, order),
      order,
      filter: call.filter && (await this.bindCondition(call.filter)),
    };
  }

  lift(expression: Bound, place: Place | undefined): Bound {
    return this.options.grouping?.lift(expression, this.node, place) ?? expression;
  }

  /** A column of `node` that holds the expression's value. */
  materialise(expression: Bound, name = boundText(expression)): Attribute {
    if (expression.kind === 'attribute') return expression;
    const identity = semanticKey(expression);
    if (!this.materialised.has(identity)) {
      const attribute = this.environment.analysis.newAttribute(name, expression.type);
      this.node = extend(this.node, [{ attribute, expression }]);
      this.materialised.set(identity, attribute);
    }
    return this.materialised.get(identity)!;
  }

  /** Resolves a column reference in this query, or else in the outer query. */
  async findValue(reference: ExpressionOf<'column'>): Promise<Bound | undefined> {
    const { path, place } = reference;
    const fieldsOf = (value: Bound, fields: string[]): Bound =>
      fields.reduce((holder, field) => getField(holder, field, place), value);
    const inInput = (): Bound | undefined => {
      const found = findColumn(this.input, reference, this.options.seesHidden ?? false, this.environment.followsSpark);
      return found && fieldsOf({ ...found.column.attribute, name: found.column.name }, found.fields);
    };
    const aliased = path.length === 1 ? await this.options.alias?.(path[0], inInput) : undefined;
    const own = aliased ?? inInput();
    const { outer, isDirect } = this.environment;
    const outerValue = own ? undefined : await outer?.find(reference);
    if (!outerValue) return own;
    if (isDirect) return outer!.import(outerValue, reference);
    if (!outer!.reachesIntoFrom) {
      outer!.reachesIntoFrom = true;
      throw new NewOuterColumn(outer!);
    }
    throw errorAt(
      place,
      `Using the outer column "${path.join('.')}" inside a subquery's join, WITH, VALUES or pivot is not supported. Use it in its WHERE.`,
    );
  }

  /** Unlike `bindAll`, this leaves the values in terms of the input, since they may be parts of a grouping key. */
  async resolveAll(expressions: readonly Expression[]): Promise<Bound[]> {
    const values: Bound[] = [];
    for (const expression of expressions) {
      if (expression.kind === 'star') values.push(...this.expand(expression).map(({ value }) => value));
      else values.push(await this.resolve(expression));
    }
    return values;
  }

  private expand(star: ExpressionOf<'star'>): SelectItem[] {
    const items = expandStar(this.input, star, this.environment.followsSpark);
    if (this.environment.followsSpark)
      this.environment.analysis.resolved.stars.set(
        star,
        items.map(({ name, column }) => (column ? name : `${star.qualifier.join('.')}.${name} AS ${name}`)),
      );
    return items;
  }

  private async resolve(expression: Expression, isPredicate = false): Promise<Bound> {
    const bound = await this.resolveByKind(expression, isPredicate);
    if (this.environment.followsSpark) this.environment.analysis.resolved.values.set(expression, bound);
    this.environment.analysis.observer?.expression(expression, bound, this.input);
    return bound;
  }

  private async resolveByKind(expression: Expression, isPredicate: boolean): Promise<Bound> {
    const computed = this.options.aggregated?.get(expression) ?? this.environment.timeWindows?.get(expression);
    if (computed) return computed;
    const { place } = expression;
    switch (expression.kind) {
      case 'literal':
        return constant(expression.value, expression.type);
      case 'column': {
        const value = await this.findValue(expression);
        if (value) return value;
        const name = expression.path.join('.');
        if (!findColumn(this.input, { ...expression, origin: undefined }, false, this.environment.followsSpark))
          throw unknownColumn(name, this.input.columns, place);
        throw errorAt(
          place,
          `The DataFrame on which col was called does not supply the column "${name}" here. Use F.col('${name}').`,
        );
      }
      case 'alias':
        return this.resolve(expression.operand, isPredicate);
      case 'cast':
        return cast(await this.resolve(expression.operand), expression.target, expression.orNull, place);
      case 'call':
        return this.resolveCall(expression);
      case 'udf':
        return bindUdf(this, expression, isPredicate);
      case 'variable':
        return this.lambdas.find(expression);
      case 'lambda':
        throw errorAt(
          place,
          'A lambda can only be an argument of a function that takes one, such as transform or filter.',
        );
      case 'subquery':
        if (this.lambdas.isOpen)
          throw errorAt(place, 'A lambda cannot hold a subquery. Select its value as a column first.');
        return bindSubquery(this, expression, isPredicate);
      case 'star':
        throw errorAt(place, '* stands for several columns, but one value is needed here.');
    }
  }

  private async resolveCall(call: Call): Promise<Bound> {
    const { name, place } = call;
    if (name === '$chain') return this.resolveChain(call);
    if (name === '$previous' && this.previous)
      return { kind: 'call', name, args: [], type: this.previous, risk: 'safe' };
    if (call.over && this.options.clause) {
      throw errorAt(place, `A window function cannot be used in ${this.options.clause}. Select it as a column first.`);
    }
    if (call.over) return this.lambdas.outside(() => bindWindow(this, call));
    // After `agg`, a filter or a sort may repeat an aggregate to mean its column.
    const mayRepeat = this.options.seesHidden && AGGREGATE_FUNCTIONS.has(name);
    const namesOfCall = mayRepeat ? [expressionText(call), sparkName(call, this.environment.analysis.resolved)] : [];
    const repeated =
      mayRepeat &&
      [...this.input.columns, ...(this.environment.followsSpark ? this.input.hidden : [])].find((column) =>
        namesOfCall.includes(column.name),
      );
    if (repeated) return repeated.attribute;
    checkIsScalar(call, this.options.clause);
    this.environment.analysis.observer?.call?.(call);
    if (name === 'input_file_name' && call.args.length === 0) return this.resolveInputFile(place);
    if (takesLambdas(name)) return this.lambdas.bindCall(call);
    const args =
      name === 'struct' || name === 'arrays_zip' ? await this.namedFields(call) : await this.resolveAll(call.args);
    const counting = countInPlaceOf(call);
    if (counting) return castTo(await this.resolve(counting), INT);
    if (name === 'in') return applyIn(args, place);
    if ((name === '=' || name === '<=>' || name === '!=') && this.joinsTables(args))
      return apply(name, coerceJoinKeys(args[0], args[1], this.environment), place);
    const shorthand = SHORTHANDS.get(name);
    if (!shorthand) return apply(name, args, place);
    const written = allowsCount(shorthand, args.length) && shorthand.definition(args, place);
    if (!written) throw mismatch(name, args, place);
    return written;
  }

  private async resolveInputFile(place: Place | undefined): Promise<Bound> {
    if (this.options.isJoinCondition)
      throw errorAt(place, 'input_file_name() cannot be used in the condition of a join. Select it as a column first.');
    const file = inputFileOf(this.input.node, place);
    // Above an aggregation it can only be one of the keys.
    if (!this.options.grouping) this.node = await withInputFile(this.node, file, place);
    return file;
  }

  private async resolveChain({ name, args: segments, place }: Call): Promise<Bound> {
    const args: Bound[] = [];
    for (const segment of segments) {
      this.previous = args.at(-1)?.type;
      args.push(await this.resolve(segment));
    }
    return { kind: 'call', name, args, type: args.at(-1)!.type, risk: 'may fail', place };
  }

  /** Alternating names and values. */
  private async namedFields({ name: caller, args: fields }: Call): Promise<Bound[]> {
    const args: Bound[] = [];
    const itemOf = async (field: Expression): Promise<SelectItem> => {
      const [value, position] = [await this.resolve(field), args.length / 2];
      return { name: fieldName(field, value) ?? (caller === 'struct' ? `col${position + 1}` : `${position}`), value };
    };
    for (const field of fields) {
      const items = field.kind === 'star' ? this.expand(field) : [await itemOf(field)];
      for (const item of items) args.push(constant(item.name, STRING), item.value);
    }
    return args;
  }

  /** Whether a comparison joins two tables, wherever it is written. */
  private joinsTables(args: Bound[]): boolean {
    if (this.options.isJoinCondition) return true;
    const tableOf = ({ id }: Attribute): number | undefined =>
      this.outerColumns.some((column) => column.id === id)
        ? -1
        : this.input.columns.find(({ attribute }) => attribute.id === id)?.table;
    const [a, b] = args;
    return a.kind === 'attribute' && b.kind === 'attribute' && tableOf(a) !== tableOf(b);
  }
}

function checkIsScalar(
  { name, distinct, filter, ignoreNulls, withinGroup, place }: Call,
  clause: string | undefined,
): void {
  if (AGGREGATE_FUNCTIONS.has(name)) {
    throw errorAt(
      place,
      `The aggregate ${name} cannot be used ${clause ? `in ${clause}` : 'here'}. Aggregate first, with agg or GROUP BY, and use the result by its name.`,
    );
  }
  if (WINDOW_FUNCTIONS.has(name)) throw errorAt(place, `${name} needs a window. Add OVER (...), or .over(...).`);
  if (isGenerator(name))
    throw errorAt(place, `${name} makes rows, so it must be a whole selected column. Select it first.`);
  if (name.startsWith('$') || !FUNCTIONS.has(name)) throw unknownFunction(name, [...LISTED_FUNCTIONS.keys()], place);
  if (distinct || filter || ignoreNulls || withinGroup)
    throw errorAt(place, `${name} is no aggregate, so it takes no DISTINCT, FILTER, IGNORE NULLS or WITHIN GROUP.`);
}

/** Runs the function on every row, since a sample could miss the one fraction among integers. */
async function inferType(binder: Binder, closure: ShippedClosure, args: Bound[]): Promise<DataType> {
  const { analysis } = binder.environment;
  const { job } = analysis;
  // An argument that fails becomes null, since a CASE around the function may skip that row in the real query.
  const computed = args.map((arg) => ({
    attribute: analysis.newAttribute('argument', arg.type),
    expression: apply('$try', [arg]),
  }));
  const { partitions } = await toTable(job, {
    node: extend(binder.node, computed),
    columns: computed.map(({ attribute }) => attribute),
    isDryRun: true,
  });
  const shared = { closure, types: args.map((arg) => arg.type) };
  const types = await job.summarize(
    job.dataset({ name: "Find a function's type", task: inferUdfType, shared, partitions, retention: 'kept' }),
  );
  return types.reduce(mergeTypes, NULL);
}

/** The type that was inferred for the same call within a grouping key. */
function typeInKeys(keys: readonly Bound[], call: Bound): DataType | undefined {
  for (const key of keys) {
    const isSame = key.kind === 'udf' && semanticKey({ ...key, type: call.type }) === semanticKey(call);
    const type = isSame ? key.type : typeInKeys(argsOf(key), call);
    if (type) return type;
  }
  return undefined;
}

function bindPython({ name, returns, place }: ExpressionOf<'udf'>, closure: PythonClosure, args: Bound[]): Bound {
  if (args.some(usesVariables))
    throw errorAt(place, `The Python function ${name} cannot be used in a lambda. Give it the whole array instead.`);
  const risk = closure.isDeterministic ? 'may fail' : 'volatile';
  return {
    kind: 'python',
    name,
    fn: closure.python,
    annotations: closure.annotations,
    args,
    type: returns!,
    risk,
    place,
  };
}

async function bindUdf(binder: Binder, udf: ExpressionOf<'udf'>, isPredicate: boolean): Promise<Bound> {
  const { name, returns, place } = udf;
  const args = await binder.resolveAll(udf.args);
  if ('python' in udf.closure) return bindPython(udf, udf.closure, args);
  if (!returns && args.some(usesVariables))
    throw errorAt(
      place,
      `In a lambda, the type of ${name} cannot be inferred. Give it after the function, in F.udf or spark.udf.register.`,
    );
  // Any blocks in the closure are replaced by their contents when it is sent to a task.
  const closure = shipClosure(binder.environment.analysis.job, udf.closure as Closure) as ShippedClosure;
  const call: Bound = { kind: 'udf', name, closure, args, type: NULL, isPredicate, risk: 'volatile', place };
  const known = isPredicate ? BOOLEAN : (returns ?? typeInKeys(binder.options.keys ?? [], call));
  return {
    ...call,
    type:
      known ??
      (await inferType(
        binder,
        closure,
        args.map((arg) => binder.lift(arg, place)),
      )),
  };
}
