import type { AnyNode, ArrowFunctionExpression, FunctionExpression } from 'acorn';

function isNode(value: unknown): value is AnyNode {
  return typeof value === 'object' && value !== null && 'type' in value;
}

export function childrenOf(node: AnyNode): AnyNode[] {
  return Object.values(node).flat().filter(isNode);
}

/** The name in `.name`, `["name"]` or `{ name: ... }`. */
export function fixedName(key: AnyNode, computed: boolean): string | undefined {
  if (key.type === 'Literal') return String(key.value);
  return key.type === 'Identifier' && !computed ? key.name : undefined;
}

export async function parseFunction(source: string): Promise<ArrowFunctionExpression | FunctionExpression | undefined> {
  const { parseExpressionAt } = await import('acorn');
  const parse = (text: string): AnyNode | undefined => {
    try {
      return parseExpressionAt(text, 0, { ecmaVersion: 'latest' });
    } catch {
      // Such as a built-in function, whose source is not shown.
      return undefined;
    }
  };
  const method = parse(`{${source}}`);
  const [property] = method?.type === 'ObjectExpression' ? method.properties : [];
  const fn = property?.type === 'Property' ? property.value : parse(source);
  return fn?.type === 'ArrowFunctionExpression' || fn?.type === 'FunctionExpression' ? fn : undefined;
}
