import type { Node } from '../compiler/syntax-tree.ts';

type Constant = string | number;

/** Longer text is no file's name, and a few lines that double a string could fill the memory. */
const LONGEST_TEXT = 10_000;

/** The text and numbers that a notebook builds from literals, such as `${folder}/ratings.csv`. */
export class Constants {
  private readonly byName = new Map<string, Constant | undefined>();

  define(name: string, value: Node): void {
    this.byName.set(name, this.valueOf(value));
  }

  valueOf(node: Node): Constant | undefined {
    switch (node.type) {
      case 'Literal':
        return typeof node.value === 'string' || typeof node.value === 'number' ? node.value : undefined;
      case 'Identifier':
        return this.byName.get(node.name);
      case 'TemplateLiteral': {
        const values = node.expressions.map((part) => this.valueOf(part));
        return joined(node.quasis.flatMap(({ value, tail }, i) => [value.cooked ?? '', tail ? '' : values[i]]));
      }
      case 'BinaryExpression': {
        if (node.operator !== '+') return undefined;
        const sides = [this.valueOf(node.left), this.valueOf(node.right)];
        return sides.some((side) => typeof side === 'string') ? joined(sides) : undefined;
      }
      default:
        return undefined;
    }
  }
}

function joined(parts: (Constant | undefined)[]): string | undefined {
  const text = parts.join('');
  return parts.includes(undefined) || text.length > LONGEST_TEXT ? undefined : text;
}
