import { inspect } from 'node-inspect-extracted';
import { describe, expect, test } from 'vitest';
import { compileApi, ts, type Declared, type Signature, type Type } from '../../tooling/api-reference/compiler.ts';
import { findSubjects } from '../../tooling/api-reference/subjects.ts';
import { apiDeclarations } from '../../tooling/api-types.ts';
import { cellsWithObjects, codeFor } from '../support/api-objects.ts';
import { cellRunner } from '../support/cells.ts';
import { useSpark } from '../support/spark.ts';

const declarations = await apiDeclarations();
const program = compileApi(declarations);
const { checker } = program;
const subjects = findSubjects(declarations, program).filter(({ kind, name }) => kind === 'object' && name !== 'Plot');
const run = await cellsWithObjects(useSpark());
const instances = new Map<string, Record<string, (...args: unknown[]) => unknown>>();
for (const { heading } of subjects) instances.set(heading, (await run(codeFor(heading))) as never);

const UNKNOWN = 'unheardOf';
/** These hold the user's own records, which may have any other fields. */
const RECORDS = /^(foldIn|recommend) ratings\b|^ratings options\.(items|value)\b/;
/** By parameter or option, where not every value of the type passes the checks that come first. */
const VALUES: Record<string, unknown> = {
  hash: 'v1-0000000000000000',
  url: 'ws://127.0.0.1/',
  update: { $set: { a: 1 } },
  weights: [1],
};

const typeOf = (symbol: Declared): Type => checker.getTypeOfSymbol(symbol);
const textOf = (type: Type): string => checker.typeToString(type, undefined, 0);
const isRest = (parameter: Declared): boolean => parameter.declarations?.[0].dotDotDotToken !== undefined;
const isOptional = ({ flags }: Declared): boolean => (flags & ts.SymbolFlags.Optional) !== 0;

function alternativesOf(declared: Type): Type[] {
  const type = checker.getBaseConstraintOfType(declared) ?? declared;
  return (type.isUnion() ? type.types! : [type]).filter((each) => !['undefined', 'null'].includes(textOf(each)));
}

function instanceOf({ symbol }: Type): unknown {
  return symbol && [...instances.values()].find(({ constructor }) => constructor.name === symbol.name);
}

/** The fields of a type of options, and none for any other type. */
function optionsOf(type: Type): Declared[] {
  if (instanceOf(type) || type.getStringIndexType() || type.getNumberIndexType()) return [];
  const isOurs = (field: Declared): boolean =>
    field.declarations?.[0].getSourceFile().fileName.startsWith('/src/') ?? true;
  return checker.getPropertiesOfType(type).filter(isOurs);
}

function requiredOptions(type: Type): Record<string, unknown> {
  const required = optionsOf(type).filter((field) => !isOptional(field));
  return Object.fromEntries(required.map((field) => [field.name, exampleOf(field.name, typeOf(field))]));
}

function exampleOf(name: string, declared: Type): unknown {
  const [type] = alternativesOf(declared);
  if (Object.hasOwn(VALUES, name)) return VALUES[name];
  if (type.getCallSignatures().length > 0) return Math.abs;
  const primitives: Record<string, unknown> = { string: 'a', number: 1, false: false };
  const element = type.getNumberIndexType();
  return (
    type.value ??
    primitives[textOf(type)] ??
    instanceOf(type) ??
    (element ? [exampleOf('', element)] : requiredOptions(type))
  );
}

/** Values of the type with one unknown option, at each depth that has options. */
function withUnknownOption(path: string, declared: Type): { path: string; value: unknown }[] {
  return alternativesOf(declared).flatMap((type) => {
    const element = !['string', 'any'].includes(textOf(type)) && type.value === undefined && type.getNumberIndexType();
    if (element) return withUnknownOption(path, element).map((found) => ({ ...found, value: [found.value] }));
    const fields = optionsOf(type);
    if (fields.length === 0) return [];
    const nested = fields.flatMap((field) =>
      withUnknownOption(`${path}.${field.name}`, typeOf(field)).map((found) => ({
        ...found,
        value: { ...requiredOptions(type), [field.name]: found.value },
      })),
    );
    return [{ path, value: { ...requiredOptions(type), [UNKNOWN]: 1 } }, ...nested];
  });
}

/** The lists of parameters that a signature stands for. One that ends in a true rest parameter is `isOpen`. */
function parameterLists({ parameters }: Signature): { list: { name: string; type: Type }[]; isOpen: boolean }[] {
  const fixed = parameters.filter((each) => !isRest(each)).map((each) => ({ name: each.name, type: typeOf(each) }));
  const rest = parameters.find(isRest);
  if (!rest) return [{ list: fixed, isOpen: false }];
  return alternativesOf(typeOf(rest)).map((type) => {
    const isOpen = !checker.isTupleType(type);
    const more = isOpen ? [] : checker.getTypeArguments(type).map((each) => ({ name: rest.name, type: each }));
    return { list: [...fixed, ...more], isOpen };
  });
}

async function failureOf(heading: string, name: string, args: unknown[]): Promise<string> {
  try {
    await instances.get(heading)![name](...args);
    return 'no error';
  } catch (error) {
    return (error as Error).message;
  }
}

const methods = subjects.flatMap(({ heading, members }) =>
  members
    .filter(({ calls }) => calls.length > 0)
    .map(({ name, calls }) => ({ heading, name, lists: calls.flatMap(parameterLists) })),
);

describe('every call that the declarations list', () => {
  test('refuses one argument more than it declares, and states that limit', async () => {
    const bounded = methods.filter(({ lists }) => !lists.some(({ isOpen }) => isOpen));
    const wrong: string[] = [];
    for (const { heading, name, lists } of bounded) {
      const { list } = lists.reduce((a, b) => (b.list.length > a.list.length ? b : a));
      const args = [...list.map((each) => exampleOf(each.name, each.type)), UNKNOWN];
      const limit = list.length === 0 ? 'no' : `at most ${list.length}`;
      const message = await failureOf(heading, name, args);
      if (!new RegExp(`${name} takes ${limit} argument.*given "${UNKNOWN}"`).test(message))
        wrong.push(`${heading}.${name}: ${message}`);
    }
    expect(wrong).toEqual([]);
    expect(bounded.length).toBeGreaterThan(500);
  });

  test('refuses an unknown option by name, at any depth', async () => {
    const cases = methods.flatMap(({ heading, name, lists }) =>
      lists.flatMap(({ list }) =>
        list.flatMap((parameter, i) =>
          withUnknownOption(`${name} ${parameter.name}`, parameter.type).map(({ path, value }) => {
            const before = list.slice(0, i).map((each) => exampleOf(each.name, each.type));
            return { heading, name, path, args: [...before, value] };
          }),
        ),
      ),
    );
    const wrong: string[] = [];
    for (const { heading, name, path, args } of cases.filter((each) => !RECORDS.test(each.path))) {
      const message = await failureOf(heading, name, args);
      if (!message.includes(UNKNOWN)) wrong.push(`${heading}.${path}: ${message}`);
    }
    expect(wrong).toEqual([]);
    expect(cases.length).toBeGreaterThan(100);
  });
});

test.each(subjects.map(({ heading }) => heading))(
  '%s refuses an unknown name, and can be awaited and printed',
  async (heading) => {
    const runWith = cellRunner({ instance: instances.get(heading) });
    await expect(runWith(`instance.${UNKNOWN}`)).rejects.toThrow(`has no "${UNKNOWN}"`);
    expect(inspect(await runWith('await instance'))).toMatch(/\S/);
  },
);
