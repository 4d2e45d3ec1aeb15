import { runnerImport, type Plugin } from 'vite';
import type { Parameter } from '../src/engine/sql/functions/entry.ts';
import { assemblyScript } from './assemblyscript.ts';
import { virtualModule } from './virtual-module.ts';

type Table = typeof import('../src/engine/sql/analysis/function-table.ts');
type Kinds = typeof import('../src/api/dataframe/functions/parameters.ts');

/** The sources may import WebAssembly, which only Vite can load. */
async function load<Module>(path: string): Promise<Module> {
  return (await runnerImport<Module>(path, { configFile: false, plugins: [assemblyScript()] })).module;
}

let table: Promise<Table> | undefined;

async function listedFunctions(): Promise<Table['LISTED_FUNCTIONS']> {
  return (await (table ??= load<Table>('./src/engine/sql/analysis/function-table.ts'))).LISTED_FUNCTIONS;
}

const labelOf = ({ name, isOptional, isRest }: Parameter): string =>
  isRest ? `...${name}` : isOptional ? `${name}?` : name;

/** What stands for `src/api/dataframe/functions/from-table.ts` among the API's declarations. */
export async function functionDeclarations(): Promise<string> {
  const { PARAMETER_KINDS } = await load<Kinds>('./src/api/dataframe/functions/parameters.ts');
  const declare = (parameter: Parameter): string => {
    const { type } = PARAMETER_KINDS[parameter.kind];
    return `${labelOf(parameter)}: ${parameter.isRest ? `(${type} | readonly (${type})[])[]` : type}`;
  };
  const members = Array.from(
    await listedFunctions(),
    ([name, { parameters, description }]) =>
      `  /** ${description} */\n  ${name}(${parameters.map(declare).join(', ')}): Column;`,
  );
  return [
    "import type { Column, Operand } from '../column/column.ts';",
    "import type { ColumnOrNumber } from './parameters.ts';",
    'export interface TableFunctions {',
    ...members,
    '}',
  ].join('\n');
}

/** Makes `virtual:sql-functions` give what SQL's completion shows, so that the page loads none of the engine for it. */
export function sqlFunctions(): Plugin {
  return virtualModule('sql-functions', async () =>
    Array.from(await listedFunctions(), ([name, { parameters, description }]) => ({
      name,
      signature: `${name}(${parameters.map(labelOf).join(', ')})`,
      description,
    })),
  );
}
