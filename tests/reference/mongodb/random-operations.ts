import type { Document, DocumentBackend, Selection, Write } from '../../../src/io/documents/backend.ts';
import type { RandomData } from './random-data.ts';
import { each, expressionMakers, operation, type Makers } from './random-expressions.ts';

/** A call of a backend's method, without the collection's name. */
export interface Operation {
  method: Exclude<keyof DocumentBackend, 'collections'>;
  args: unknown[];
  /** The field `set` of a result has no order. */
  hasSet?: boolean;
  /** The server puts a field that one stage removed, and a later one sets, back in its old place. */
  mayReorder?: boolean;
}

/** The collection that pipelines join. */
export const OTHER = 'other';

function queryMakers(r: RandomData) {
  const operand = () => (r.chance(0.7) ? r.scalar() : r.value(2));
  const member = () => (r.chance(0.1) ? r.pattern() : operand());
  const operators = (): Document => Object.assign({}, ...r.list(1, r.pick([1, 1, 2]), () => operation(r, field)));
  const condition = () => r.oneOf(member, operators, operators);
  const onElement = () =>
    r.oneOf(
      operators,
      () => ({ [r.name()]: condition() }),
      () => ({ $or: [{ a: condition() }, { b: condition() }] }),
    );
  const field: Makers = {
    ...each('$eq $ne $gt $gte $lt $lte', operand),
    ...each('$in $nin', () => (r.chance(0.95) ? r.list(0, 4, member) : operand())),
    $all: () => r.list(0, 2, r.chance(0.8) ? member : () => ({ $elemMatch: onElement() })),
    $exists: () => r.pick([true, false, 1, 0, null]),
    $type: () =>
      r.pick([
        'null',
        'int',
        'long',
        'double',
        'number',
        'string',
        'object',
        'array',
        'binData',
        'objectId',
        'bool',
        'date',
        2,
        ['double', 'decimal'],
        ['null', 16],
      ]),
    $mod: () => [r.pick([2, 3, -2, 2.5, 0]), r.int(-1, 1)],
    ...each('$bitsAllSet $bitsAnySet $bitsAllClear $bitsAnyClear', () => r.pick([1, 6, 3n, [0, 1], [70], [], -1])),
    $regex: () => r.pick([r.pattern(), r.pattern().source, '(?i)^A']),
    $size: () => r.pick([0, 1, 2, 2n, 3, -1, 1.5]),
    $elemMatch: onElement,
    $not: () => r.oneOf<unknown>(operators, r.pattern),
  };
  const clauses = () => r.list(r.chance(0.97) ? 1 : 0, 3, filter);
  const top: Makers = {
    ...each('$and $or $nor', clauses),
    $expr: () => ({ [r.pick(['$eq', '$lt', '$gte'])]: [`$${r.path(false)}`, r.pick([{ $literal: operand() }, '$b'])] }),
  };
  function filter(): Document {
    const part = () => (r.chance(0.15) ? operation(r, top) : { [r.path()]: condition() });
    return r.chance(0.03)
      ? { $comment: r.text(), text: { $regex: r.pattern().source, $options: r.pick(['i', 'ms']) } }
      : { ...part(), ...(r.chance(0.2) ? part() : {}) };
  }
  return { filter, condition, onElement, operand };
}

/** Makers of operations, by what they exercise. */
export function operationMakers(r: RandomData) {
  const query = queryMakers(r);
  const expressions = expressionMakers(r);
  const direction = () => r.pick([1, -1] as const);
  const sort = () => ({ ...Object.fromEntries(r.list(1, 2, () => [r.path(), direction()])), _id: direction() });
  const reference = () => r.pick([`$${r.path(false)}`, '$group', '$int', '$none']);
  const computed = () =>
    r.oneOf<unknown>(
      reference,
      reference,
      () => ({ $literal: r.value() }),
      () => [reference()],
      () => '$$REMOVE',
    );
  const fields = (make: () => unknown): Document =>
    Object.fromEntries(
      r.list(1, 3, () => (r.chance(0.15) ? [r.name(), { [r.name()]: make() }] : [r.path(false), make()])),
    );
  const projection = (): Document => ({
    ...r.oneOf(
      () => fields(() => 1),
      () => fields(() => 0),
      () => fields(() => r.pick([1, true, computed()])),
      () => fields(() => r.pick([0, 1])),
      () => ({}),
    ),
    ...(r.chance(0.3) ? { _id: r.pick([0, 1]) } : {}),
  });

  const updates: Makers = {
    ...each('$set $setOnInsert $min $max', query.operand),
    $unset: () => '',
    $rename: () => r.path(),
    ...each('$inc $mul', () => (r.chance(0.95) ? r.number() : r.scalar())),
    $bit: () => ({ [r.pick(['and', 'or', 'xor'])]: r.pick([1, 6, -2, 5n, 0.5]) }),
    $push: () =>
      r.oneOf(query.operand, () => ({
        $each: r.array(),
        ...r.maybe({ $position: r.int(-3, 3) }),
        ...r.maybe({ $sort: r.pick([1, -1, { a: direction() }, { 'b.a': 1, a: -1 }]) }),
        ...r.maybe({ $slice: r.int(-3, 3) }),
      })),
    $addToSet: () => r.oneOf(query.operand, () => ({ $each: r.array() })),
    $pop: () => r.pick([1, -1, 1, -1, 2]),
    $pull: () => r.oneOf(query.condition, query.onElement, r.integer),
    $pullAll: () => r.array(),
  };
  const update = (path: () => string): Document =>
    Object.fromEntries(
      r
        .list(1, r.pick([1, 1, 3]), () => r.pick(Object.keys(updates)))
        .map((name) => [name, Object.fromEntries(r.list(1, r.pick([1, 1, 2]), () => [path(), updates[name]()]))]),
    );
  const target = () => (r.chance(0.03) ? '_id' : r.pick([r.path(), r.path(), 'list', 'new', 'New.b']));
  const byId = () => ({ _id: r.int(0, 7) });
  const inArray = (array: string, step: string) => () => `${array}.${step}${r.pick(['', '', '.a', '.b', '.b.$[]'])}`;
  const onArray = () =>
    r.pick([
      { list: query.condition() },
      { 'items.a': r.int(0, 3) },
      { items: { $elemMatch: query.onElement() } },
      { list: { $gte: 1 } },
    ]);
  const arrayOf = (filter: Document) => Object.keys(filter)[0].split('.')[0];

  const accumulators: Makers = {
    ...each('$sum $avg $min $max $first $last $push $addToSet', () => r.pick([reference(), '$number', 1, ['$a']])),
    ...each('$stdDevPop $stdDevSamp', () => r.pick(['$int', '$group', '$none'])),
    ...each('$firstN $lastN $minN $maxN', () => ({ input: reference(), n: r.int(0, 3) })),
    ...each('$top $bottom', () => ({ output: reference(), sortBy: { int: direction(), _id: 1 } })),
    ...each('$topN $bottomN', () => ({ output: reference(), sortBy: { text: direction(), _id: 1 }, n: r.int(1, 3) })),
    $mergeObjects: () => r.pick(['$object', '$object', '$a']),
    $count: () => ({}),
  };
  const output = (name = r.pick(Object.keys(accumulators))) => ({
    [name === '$addToSet' ? 'set' : 'value']: operation(r, accumulators, name),
  });
  const gaps = { $cond: [{ $gt: ['$int', 0] }, '$int', '$none'] };
  const windows: Makers = {
    ...each('$rank $denseRank $documentNumber', () => ({})),
    $shift: () => ({ output: reference(), by: r.int(-2, 2), ...r.maybe({ default: r.integer() }) }),
    ...each('$locf $linearFill', () => r.pick([gaps, gaps, '$group'])),
    $expMovingAvg: () => ({ input: r.pick(['$int', gaps]), ...r.pick([{ N: r.int(0, 3) }, { alpha: 0.25 }]) }),
  };
  const reshaping: Makers = {
    ...each('$set $addFields', () => fields(() => r.pick([computed(), r.scalar()]))),
    $project: projection,
    $unset: () => r.pick([r.path(false), r.list(0, 2, () => r.path(false))]),
    $replaceWith: () => r.pick(['$object', '$a', { a: reference(), b: { c: reference() } }]),
    $replaceRoot: () => ({ newRoot: { $mergeObjects: ['$$ROOT', '$object'] } }),
  };
  const plainStages: Makers = {
    $match: query.filter,
    $skip: () => r.int(-1, 4),
    $limit: () => r.int(0, 4),
    $unwind: () =>
      r.pick([
        reference(),
        {
          path: `$${r.path(false)}`,
          ...r.maybe({ includeArrayIndex: 'i' }),
          ...r.maybe({ preserveNullAndEmptyArrays: true }),
        },
      ]),
    $count: () => 'n',
    $set: reshaping.$set,
    $unset: reshaping.$unset,
  };
  const plain = () => r.list(0, 2, () => operation(r, plainStages));
  const stages: Makers = {
    ...reshaping,
    ...plainStages,
    $sort: sort,
    $sample: () => ({ size: 100 }),
    $facet: () => ({ x: [{ $limit: 5 }, ...plain()], y: [{ $count: 'n' }] }),
    $group: () => ({ _id: r.pick([null, reference(), reference(), { x: reference(), y: '$group' }]), ...output() }),
    $sortByCount: reference,
    $bucket: () => ({
      groupBy: r.pick(['$int', '$number', '$a']),
      boundaries: r.pick([
        [-2, 0, 2.5, 5],
        [0, 2],
        [1, 1],
      ]),
      ...r.maybe({ default: r.pick(['rest', null, 1]) }),
      ...r.maybe({ output: output() }),
    }),
    $bucketAuto: () => ({ groupBy: reference(), buckets: r.int(0, 5), ...r.maybe({ output: output('$max') }) }),
    $lookup: () => ({
      from: OTHER,
      as: r.pick(['joined', 'new.b']),
      ...r.oneOf<Document>(
        () => ({ localField: r.path(false), foreignField: r.path(false), ...r.maybe({ pipeline: plain() }) }),
        () => ({ pipeline: plain() }),
        () => ({
          let: { x: reference() },
          pipeline: [
            { $match: { $expr: { [r.pick(['$eq', '$eq', '$lt'])]: [reference(), '$$x'] } } },
            { $project: { x: '$$x' } },
          ],
        }),
      ),
    }),
    $graphLookup: () => ({
      from: OTHER,
      startWith: r.pick(['$int', '$list', '$group', '$none']),
      connectFromField: r.pick(['int', 'items.a', 'a']),
      connectToField: r.pick(['_id', 'group', 'items.a', 'b']),
      as: 'set',
      ...r.maybe({ maxDepth: r.int(0, 2) }),
      ...r.maybe({ depthField: 'depth' }),
      ...r.maybe({ restrictSearchWithMatch: { int: { $gte: 0 } } }),
    }),
    $redact: () => ({
      $cond: [{ $gte: [r.pick(['$a', '$int', '$$ROOT.int']), 2] }, r.pick(['$$PRUNE', '$$KEEP', 1]), '$$DESCEND'],
    }),
    $fill: () => ({
      sortBy: { _id: direction() },
      ...r.pick([{}, { partitionBy: { group: '$group' } }, { partitionByFields: ['text'] }]),
      output: {
        [r.pick(['a', 'group', 'object.b'])]: r.pick([
          { value: reference() },
          { method: 'locf' },
          { method: 'linear' },
        ]),
      },
    }),
    $unionWith: () => r.pick([OTHER, { coll: OTHER, pipeline: plain() }]),
    $setWindowFields() {
      const bound = () => r.pick(['unbounded', 'current', r.int(-2, 2)]);
      const name = r.pick(['$sum', '$avg', '$min', '$max', '$first', '$last', '$push', '$count', '$stdDevSamp']);
      const windowed = {
        [name]: name === '$count' ? {} : '$int',
        ...r.maybe({ window: { documents: [bound(), bound()] } }),
      };
      const ties = {
        sortBy: { [r.pick(['int', 'text', 'group'])]: direction() },
        output: { value: { [r.pick(['$rank', '$denseRank'])]: {} } },
      };
      return {
        ...r.maybe({ partitionBy: '$group' }),
        ...r.pick([
          ties,
          { sortBy: { _id: direction() }, output: { value: r.pick([windowed, operation(r, windows)]) } },
        ]),
      };
    },
  };

  const write = (...writes: Write[]): Operation => ({ method: 'write', args: [writes, r.chance(0.5)] });
  const change = (filter: Document, changes: Document | Document[], options = {}): Write => ({
    kind: 'update',
    filter,
    update: changes,
    many: false,
    ...options,
  });
  const someWrite = (): Write =>
    r.oneOf<Write>(
      () => ({ kind: 'insert', document: { _id: r.pick([r.int(5, 12), r.scalar() ?? 0]), ...r.object() } }),
      () => ({ kind: 'delete', filter: query.filter(), many: r.chance(0.5) }),
      () => ({
        kind: 'replace',
        filter: { _id: r.int(5, 12) },
        replacement: { ...r.object(), ...r.maybe({ _id: r.int(6, 9) }) },
        upsert: r.chance(0.5),
      }),
      () => ({ kind: 'replace', filter: { _id: 20 }, replacement: r.maybe({ _id: r.pick([20, 20n]) }), upsert: true }),
      () => change(query.filter(), update(target), { many: r.chance(0.5) }),
    );
  const find = (filter: Document, selection: Selection): Operation => ({ method: 'find', args: [filter, selection] });

  const operations: Record<string, () => Operation> = {
    filter: () => find(query.filter(), { projection: { _id: 1 }, sort: { _id: 1 } }),
    count: () => ({ method: 'count', args: [query.filter()] }),
    distinct: () => ({ method: 'distinct', args: [r.path(), r.maybe(query.filter())] }),
    sort: () =>
      find(
        {},
        {
          sort: r.chance(0.1) ? { $natural: direction() } : sort(),
          projection: { _id: 1 },
          ...r.maybe({ skip: r.int(0, 2), limit: r.int(0, 5) }),
        },
      ),
    projection() {
      const filter = onArray();
      const special = r.pick([
        {},
        { [r.pick(['list', 'items.b', 'a'])]: { $slice: r.pick([r.int(-2, 2), [r.int(-3, 2), r.int(0, 2)]]) } },
        { [r.pick(['list', 'items', 'a'])]: { $elemMatch: query.onElement() } },
        { [`${r.pick([arrayOf(filter), Object.keys(filter)[0]])}.$`]: 1 },
      ]);
      return find(r.chance(0.6) ? filter : {}, { projection: { ...(r.chance(0.6) ? projection() : {}), ...special } });
    },
    update: () => write(...r.list(1, 3, () => change(byId(), update(target)))),
    positional() {
      const filter = onArray();
      const array = r.pick(['list', 'items', r.path()]);
      return write(
        r.oneOf(
          () => change(filter, update(inArray(arrayOf(filter), '$'))),
          () => change(byId(), update(inArray(array, '$[]'))),
          () =>
            change(byId(), update(inArray(array, '$[x]')), {
              arrayFilters: [{ [r.pick(['x', 'x', 'x.a', 'x.b', 'y'])]: query.condition() }],
            }),
        ),
      );
    },
    upsert: () =>
      write(
        change({ ...query.filter(), _id: 100 }, r.chance(0.85) ? update(target) : [operation(r, reshaping)], {
          upsert: true,
        }),
      ),
    pipelineUpdate() {
      const pipeline = r.list(1, 2, () => operation(r, reshaping));
      return { ...write(change(byId(), pipeline)), mayReorder: pipeline.length > 1 };
    },
    bulk: () => write(...r.list(1, 4, someWrite)),
    findAndModify() {
      const modification = r.pick([
        change(query.filter(), update(target)),
        { kind: 'delete', filter: query.filter(), many: false },
      ]);
      const returnDocument = modification.kind === 'delete' ? 'before' : r.pick(['before', 'after']);
      return {
        method: 'findAndModify',
        args: [
          {
            write: modification,
            returnDocument,
            sort: { int: direction(), _id: 1 },
            ...r.maybe({ projection: projection() }),
          },
        ],
      };
    },
    expression() {
      const name = r.pick(Object.keys(expressions));
      const hasSet = ['$setUnion', '$setIntersection'].includes(name);
      const first = r.int(0, 7);
      // One document's error hides the others' answers, so few are used at a time.
      const some = { $match: { _id: { $gte: first, $lte: first + r.pick([0, 1, 7]) } } };
      return {
        method: 'aggregate',
        args: [[some, { $project: { [hasSet ? 'set' : 'value']: operation(r, expressions, name) } }]],
        hasSet,
      };
    },
    arithmetic() {
      const term = (depth: number): unknown => {
        if (depth === 0) return r.pick(['$int', '$int', 1.5, 1e9, 3n]);
        const name = r.pick([
          '$add',
          '$subtract',
          '$multiply',
          '$multiply',
          '$divide',
          '$floor',
          '$round',
          '$abs',
          '$toDouble',
          '$toLong',
        ]);
        return {
          [name]: ['$add', '$subtract', '$multiply', '$divide'].includes(name)
            ? [term(depth - 1), term(r.int(0, depth - 1))]
            : [term(depth - 1)],
        };
      };
      return { method: 'aggregate', args: [[{ $project: { value: term(3) } }]] };
    },
    window() {
      const bound = () => r.pick(['unbounded', 'current', r.int(-2, 2)]);
      const bounds = () =>
        r.pick([
          [bound(), bound()],
          [r.int(-2, 0), r.int(0, 2)],
          ['unbounded', 'current'],
        ]);
      const [sortBy, window, unit] = r.pick<Document[]>([
        [{ _id: direction() }, { documents: bounds() }, {}],
        [{ _id: 1 }, { range: bounds() }, {}],
        [{ time: 1 }, { range: bounds(), unit: r.pick(['day', 'week', 'month']) }, { unit: 'hour' }],
      ]);
      const value = r.oneOf<Document>(
        () => operation(r, windows),
        () => ({
          window,
          ...operation(r, { ...each('$sum $avg $max $first $last $push', () => '$int'), $count: () => ({}) }),
        }),
        () => ({ window, [r.pick(['$covariancePop', '$covarianceSamp'])]: ['$_id', r.pick(['$int', gaps])] }),
        () => ({ window, [r.pick(['$derivative', '$integral'])]: { input: '$int', ...unit } }),
      );
      const time = { $add: [new Date('2021-01-29'), { $multiply: ['$_id', '$_id', 86_400_000] }] };
      const stage = { $setWindowFields: { ...r.maybe({ partitionBy: '$group' }), sortBy, output: { value } } };
      // The server takes values out of a sliding sum again, which leaves errors in the last digits.
      const rounded = { $cond: [{ $isNumber: '$value' }, { $round: ['$value', 8] }, '$value'] };
      return {
        method: 'aggregate',
        args: [[{ $set: { time } }, stage, { $project: { value: rounded } }, { $sort: { _id: 1 } }]],
      };
    },
    pipeline() {
      const name = r.pick([...Object.keys(stages), '$group', '$group', '$group', '$lookup', '$setWindowFields']);
      const before = ['$sort', '$setWindowFields', '$fill'].includes(name)
        ? []
        : r.list(0, 1, () => operation(r, plainStages));
      const isUnordered = ['$sample', '$group', '$sortByCount', '$setWindowFields', '$fill'].includes(name);
      // Inside an object, each result is compared whole.
      const after = isUnordered ? [{ $replaceWith: { key: { whole: '$$ROOT' } } }, { $sort: { key: 1 } }] : [];
      return {
        method: 'aggregate',
        args: [[...before, operation(r, stages, name), ...after]],
        hasSet: true,
        mayReorder: before.some((stage) => stage.$set ?? stage.$unset ?? stage.$unwind),
      };
    },
  };
  return operations;
}
