import { countOf } from '../../../engine/core/common/format.ts';
import { isIdColumn } from '../../../engine/data/columns/column-roles.ts';
import { DOUBLE, isNested, typeName } from '../../../engine/data/columns/data-types.ts';
import { addEvidence, isAlwaysNull, classifyField, marksText, meansMissing, noEvidence } from '../fields/evidence.ts';
import type { ColumnSpec, Conventions, Evidence } from '../fields/evidence.ts';
import { findFieldFault, kindOfType } from '../fields/field-type.ts';
import { isWholeFloat } from '../fields/numbers.ts';
import { Unreadable } from '../input/errors.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import {
  assignRoles,
  declaredTypes,
  typeForRole,
  type Assignment,
  type Candidate,
  type Purpose,
} from '../rows/roles.ts';
import { looksTyped, mostlyHolds, valuesOf, type SampledRecord } from './sample.ts';

export interface SampledTable {
  names: string[];
  isNamed: boolean;
  rows: SampledRecord[];
  separator: string;
  quotesAll: boolean;
  quotesText: boolean;
  quotesByChoice: boolean;
}

export interface PlannedColumn extends ColumnSpec, Assignment {
  /** The evidence of the first rows. */
  evidence: Evidence;
  holds: Candidate['holds'];
  /** Whether over half of the first values are numbers or dates, so that the user would not expect text. */
  seemsTyped: boolean;
}

/** Which columns to read, and as what. */
export interface ColumnPlan {
  names: string[];
  conventions: Conventions;
  columns: PlannedColumn[];
  /** The positions of the file's columns whose first rows hold mostly numbers or dates. */
  typedFields: number[];
  /** Whether the first rows show a writer that quotes a field because it holds the separator. */
  hasNeededQuotes: boolean;
  /** The words that stand for a missing value in the first rows. */
  missingWords: string[];
}

function namesOf(table: SampledTable, { schema }: ReadSettings, purpose: Purpose, isMatrix: boolean): string[] {
  if (!schema?.isComplete) {
    if (table.names.length > 0) return table.names;
    if (isMatrix) return ['_c0', '_c1'];
    throw new Unreadable(
      `the file has no ${purpose === 'table' ? 'rows and no header' : purpose}. Check that it was saved in full.`,
    );
  }
  const declared = schema.fields.map((field) => field.name);
  if (table.names.length > 0 && declared.length !== table.names.length) {
    throw new Unreadable(
      `the schema has ${countOf(declared.length, 'column')}, but the file has ${table.names.length}. ` +
        "To set only some types, give the schema as an object, such as { zip: 'string' }.",
    );
  }
  // A header with the schema's names in another order wins. Spark would go by position, and mislabel the columns.
  const areReordered = table.isNamed && table.names.every((name) => declared.includes(name));
  return areReordered && table.names.length > 0 ? table.names : declared;
}

function gatherEvidence(spec: ColumnSpec, rows: SampledRecord[], conventions: Conventions): Evidence {
  const evidence = noEvidence();
  for (const { fields, quoted, line } of rows) {
    const [text, isQuoted] = [fields[spec.field], quoted[spec.field]];
    const bits = isAlwaysNull(text, isQuoted, conventions)
      ? undefined
      : classifyField(text, isQuoted, conventions, spec);
    if (bits !== undefined) addEvidence(evidence, bits, line, text);
  }
  return evidence;
}

export function planColumns(
  table: SampledTable,
  settings: ReadSettings,
  purpose: Purpose,
  isMatrix: boolean,
): ColumnPlan {
  const { separator, quotesAll, quotesText, quotesByChoice } = table;
  const { decimal, dateOrder, twoDigitYearStart, units, timeZone, nullValues } = settings;
  const conventions = {
    separator,
    quotesAll,
    quotesText,
    quotesByChoice,
    decimal,
    dateOrder,
    twoDigitYearStart,
    units,
    timeZone,
    nullValues,
  };
  const names = namesOf(table, settings, purpose, isMatrix);
  const whole = table.rows.filter(
    ({ fields, filledCount }) => fields.length >= names.length && filledCount <= names.length,
  );
  const candidates = names.map((name, field) => ({
    name,
    holds: mostlyHolds(whole, field) ?? 'other',
    values: valuesOf(whole, field),
  }));
  const assignments = assignRoles(purpose, candidates, table.isNamed || settings.schema?.isComplete === true, settings);
  const types = declaredTypes(names, assignments, settings);
  const specs = assignments.map((assignment): ColumnSpec & Assignment => {
    const { role, field, name } = assignment;
    const isRequired = role !== undefined && role !== 'timestamp';
    const isId = role ? isRequired && role !== 'rating' : isIdColumn(name, names);
    // A writer that quotes "2.0" says that it is not the id 2.
    const marksIds =
      isId &&
      whole.some(
        ({ fields, quoted }) =>
          isWholeFloat(fields[field], '.') && marksText(fields[field], quoted[field], conventions),
      );
    const usual = isMatrix && isRequired ? 'long' : settings.inferSchema === false || marksIds ? 'string' : undefined;
    const given = role === 'rating' ? DOUBLE : types.get(field);
    const declaredType = given && typeForRole(role, given);
    if (declaredType && isNested(declaredType)) {
      throw new Unreadable(
        `the schema gives column "${name}" the type ${typeName(declaredType)}, which delimited text cannot hold. Read it as a string, and use from_json.`,
      );
    }
    return { ...assignment, isRequired, isId, declaredType, declared: declaredType ? kindOfType(declaredType) : usual };
  });
  // A row that will be skipped must not decide a type.
  const isGood = ({ fields, quoted }: SampledRecord): boolean =>
    specs.every((spec) => findFieldFault(fields[spec.field], quoted[spec.field], conventions, spec) === undefined);
  const good = whole.filter(isGood);
  const columns = specs.map((spec) => ({
    ...spec,
    evidence: gatherEvidence(spec, good, conventions),
    holds: candidates[spec.field].holds,
    seemsTyped: candidates[spec.field].values.filter(looksTyped).length > candidates[spec.field].values.length / 2,
  }));
  const typedFields = [...names.keys()].filter((field) => candidates[field].holds !== 'other');
  const typedValues = columns
    .filter(({ seemsTyped }) => seemsTyped)
    .flatMap(({ field }) => good.map(({ fields }) => fields[field]));
  const missingWords = nullValues ?? [...new Set(typedValues.filter((text) => text !== '' && meansMissing(text)))];
  const hasNeededQuotes = whole.some(({ fields }) =>
    fields.some((text) => text.includes(separator) && !/[\r\n]/.test(text)),
  );
  return { names, conventions, columns, typedFields, hasNeededQuotes, missingWords };
}
