// Decides how each column of the table is read from each of its files.
import {
  arrayOf,
  elementType,
  fieldsOf,
  holdsKind,
  mapOf,
  NULL,
  sameType,
  typeName,
} from '../../../engine/data/columns/data-types.ts';
import type { DataType } from '../../../engine/data/columns/types.ts';
import { fileError } from '../input/errors.ts';
import type { Part } from '../input/open.ts';
import { canConvert } from '../rows/convert-value.ts';
import type { TypedColumn } from '../rows/typed-rows.ts';
import type { ColumnReading } from './columns/decode.ts';
import { readsDirectlyAs } from './footer/meaning.ts';
import type { ColumnNode } from './footer/schema.ts';
import { findField, type MergedColumn } from './merge-parts.ts';

/** The type to decode a node as: its own, but as near to `wanted` as its leaves go, and with the fields named as there. */
function decodedType(node: ColumnNode, own: DataType, wanted: DataType): DataType {
  if (node.kind === 'leaf') return readsDirectlyAs(node.meaning, wanted) ? wanted : own;
  if (node.kind === 'variant' || own.kind !== wanted.kind) return own;
  if ('element' in node) {
    const element = decodedType(node.element, elementType(own), elementType(wanted));
    return node.kind === 'list' ? arrayOf(element) : mapOf(fieldsOf(element)[0].type, fieldsOf(element)[1].type);
  }
  const fields = fieldsOf(own).map((field, i) => {
    const match = findField(fieldsOf(wanted), field.name);
    if (!match || findField(fieldsOf(own), match.name) !== field) return field;
    return { name: match.name, type: decodedType(node.fields[i].node, field.type, match.type) };
  });
  return { kind: 'struct', fields };
}

function describeConflict(parts: readonly Part[], { inParts, conflict }: MergedColumn): string {
  const [a, b] = conflict!.map((part) => `${typeName(inParts[part]!.type)} in ${parts[part].name}`);
  return `holds ${a}, but ${b}. Choose its type with the option schema, or read the files one by one.`;
}

/** One for each file. */
export function readingsOf(parts: readonly Part[], merged: MergedColumn, column: TypedColumn): ColumnReading[] {
  const { name, type, isRequired, isDeclared, role } = column;
  const target = { name, type, isRequired };
  const obstacle = merged.conflict && !isDeclared ? describeConflict(parts, merged) : undefined;
  const doubles = parts.find((_, part) => merged.inParts[part] && holdsKind(merged.inParts[part].type, 'double'));
  return merged.inParts.map((own, part): ColumnReading => {
    if (obstacle || !own || own.isBlank) return { ...target, sourceType: NULL, obstacle };
    const { node, index } = own;
    const sourceType = node ? decodedType(node, own.type, type) : own.type;
    if (!canConvert(sourceType, type)) {
      const held = typeName(own.type);
      throw fileError(
        parts[part].name,
        `column "${merged.name}" holds ${held}, which cannot be read as ${typeName(type)}. Choose another.`,
      );
    }
    const isWidened = !isDeclared && !role && !sameType(sourceType, type);
    return { ...target, sourceType, node, index, doublesOf: isWidened ? doubles?.name : undefined };
  });
}
