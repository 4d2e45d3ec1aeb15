// A file's columns as trees of lists, maps and structs over leaves, with the levels that tell their values apart.
import type { ParquetType, SchemaElement, SchemaTree } from 'hyparquet';
import { arrayOf, mapOf, STRING } from '../../../../engine/data/columns/data-types.ts';
import type { DataType } from '../../../../engine/data/columns/types.ts';
import { MAX_NESTING_DEPTH } from '../../input/limits.ts';
import { meaningOf, typeOfMeaning, type Meaning } from './meaning.ts';

/**
 * A leaf's entry stands for a value of a node above it if the entry's repetition level is at most the node's `repetition`
 * and its definition level at least `exists`. That value is null unless the level also reaches `definition`.
 */
export interface NodeLevels {
  repetition: number;
  exists: number;
  definition: number;
}

export interface Leaf extends NodeLevels {
  kind: 'leaf';
  /** Its position among the chunks of a row group. */
  position: number;
  physical: ParquetType;
  /** The bytes of each value, or 0 if that varies. */
  width: number;
  meaning: Meaning;
}

export interface NamedNode {
  name: string;
  node: ColumnNode;
}

/** A map's element is a struct of its key and value. A variant is stored as a struct, and read as JSON text. */
export type ColumnNode =
  | Leaf
  | (NodeLevels & { kind: 'list' | 'map'; element: ColumnNode })
  | (NodeLevels & { kind: 'struct' | 'variant'; fields: NamedNode[] });

/** A pandas RangeIndex, which has no column: row i has the value `start + i * step`. */
export interface RangeIndex {
  name: string;
  start: number;
  step: number;
}

/** As pyarrow names the column of an index that has no name. */
export const UNNAMED_INDEX = '__index_level_0__';

const WIDTHS = { BOOLEAN: 1, INT32: 4, INT64: 8, INT96: 12, FLOAT: 4, DOUBLE: 8, BYTE_ARRAY: 0 };

function isMarked({ converted_type, logical_type }: SchemaElement, ...marks: string[]): boolean {
  return marks.some((mark) => mark === converted_type || mark === logical_type?.type);
}

function elementLevels({ repetition, definition }: NodeLevels): NodeLevels {
  return { repetition: repetition + 1, exists: definition + 1, definition: definition + 1 };
}

/** Older writers made the repeated node the element itself. The format lists how to recognise that. */
function isOwnElement({ element, children }: SchemaTree, listName: string): boolean {
  if (children.length !== 1 || children[0].element.repetition_type === 'REPEATED') return true;
  return element.name === 'array' || element.name === `${listName}_tuple`;
}

export function columnsOf(root: SchemaTree): NamedNode[] {
  let leaves = 0;

  function leafOf(element: SchemaElement, levels: NodeLevels): Leaf {
    const physical = element.type!;
    const width = physical === 'FIXED_LEN_BYTE_ARRAY' ? element.type_length! : WIDTHS[physical];
    if (!Number.isInteger(width) || width < 0) throw new Error(`the column ${element.name} has no type`);
    return { kind: 'leaf', ...levels, position: leaves++, physical, width, meaning: meaningOf(element) };
  }

  function fieldsOf({ children }: SchemaTree, levels: NodeLevels): NamedNode[] {
    return children.map((child) => ({ name: child.element.name ?? '', node: nodeOf(child, levels) }));
  }

  function valueOf(tree: SchemaTree, levels: NodeLevels): ColumnNode {
    const { element, children, path } = tree;
    if (path.length > MAX_NESTING_DEPTH) throw new Error(`its columns are nested more than ${MAX_NESTING_DEPTH} deep`);
    if (children.length === 0 && element.type) return leafOf(element, levels);
    const [repeated] = children;
    const isRepeating = children.length === 1 && repeated.element.repetition_type === 'REPEATED';
    const inner = elementLevels(levels);
    if (isRepeating && isMarked(element, 'MAP', 'MAP_KEY_VALUE') && repeated.children.length === 2)
      return { kind: 'map', ...levels, element: { kind: 'struct', ...inner, fields: fieldsOf(repeated, inner) } };
    if (isRepeating && isMarked(element, 'LIST', 'MAP')) {
      const isOwn = isOwnElement(repeated, element.name);
      return {
        kind: 'list',
        ...levels,
        element: isOwn ? valueOf(repeated, inner) : nodeOf(repeated.children[0], inner),
      };
    }
    return { kind: isMarked(element, 'VARIANT') ? 'variant' : 'struct', ...levels, fields: fieldsOf(tree, levels) };
  }

  function nodeOf(tree: SchemaTree, parent: NodeLevels): ColumnNode {
    const { repetition_type } = tree.element;
    if (repetition_type === 'REPEATED')
      return { kind: 'list', ...parent, element: valueOf(tree, elementLevels(parent)) };
    return valueOf(tree, { ...parent, definition: parent.definition + (repetition_type === 'OPTIONAL' ? 1 : 0) });
  }

  return fieldsOf(root, { repetition: 0, exists: 0, definition: 0 });
}

export function childrenOf(node: ColumnNode): ColumnNode[] {
  if (node.kind === 'leaf') return [];
  return 'element' in node ? [node.element] : node.fields.map((field) => field.node);
}

export function leavesOf(node: ColumnNode): Leaf[] {
  return node.kind === 'leaf' ? [node] : childrenOf(node).flatMap(leavesOf);
}

export function typeOfNode(node: ColumnNode): DataType {
  switch (node.kind) {
    case 'leaf':
      return typeOfMeaning(node.meaning);
    case 'list':
      return arrayOf(typeOfNode(node.element));
    case 'map': {
      const [key, value] = childrenOf(node.element).map(typeOfNode);
      return mapOf(key, value);
    }
    case 'variant':
      return STRING;
    case 'struct':
      return {
        kind: 'struct',
        fields: node.fields.map((field) => ({ name: field.name, type: typeOfNode(field.node) })),
      };
  }
}
