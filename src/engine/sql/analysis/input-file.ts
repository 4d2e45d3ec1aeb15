// `input_file_name()`. Each partition of a reader is from one file, so the name is computed just above the scan, and is
// carried up from there like any column.
import { arrayOf, STRING } from '../../data/columns/data-types.ts';
import { constant, type Attribute } from '../bound.ts';
import { childrenOf, extend, mapChildren, outputOf, type Logical, type LogicalOf } from '../logical.ts';
import { errorAt, type Place } from '../syntax/place.ts';
import { apply } from './typing.ts';

const ADVICE = "Add it as a column straight after reading, with withColumn('file', F.input_file_name()).";

function has(node: Logical, { id }: Attribute): boolean {
  return outputOf(node).some((attribute) => attribute.id === id);
}

/** The column that names the file of each row of `node`. */
export function inputFileOf(node: Logical, place: Place | undefined): Attribute {
  const nodes = new Set([node]);
  for (const step of nodes) for (const child of childrenOf(step)) nodes.add(child);
  const found = [...nodes].flatMap((step) => (step.kind === 'scan' && step.files?.attribute) || []);
  if (found.length === 1) return found[0];
  const cause = found.length === 0 ? 'do not come straight from files' : 'come from several readers';
  throw errorAt(place, `input_file_name() has no value here, since these rows ${cause}. ${ADVICE}`);
}

function withNames(scan: LogicalOf<'scan'>): Logical {
  const { attribute, names } = scan.files!;
  const expression = apply(
    'get',
    [constant([...names], arrayOf(STRING)), apply('spark_partition_id', [], undefined)],
    undefined,
  );
  return extend(scan, [{ attribute, expression }]);
}

async function carryUp(node: Logical, file: Attribute): Promise<Logical> {
  if (has(node, file)) return node;
  if (node.kind === 'scan') return node.files?.attribute.id === file.id ? withNames(node) : node;
  const changed = await mapChildren(node, (child) => carryUp(child, file));
  return changed.kind === 'project' && has(changed.child, file)
    ? { ...changed, kept: [...changed.kept, file] }
    : changed;
}

/** `node` with that column. */
export async function withInputFile(node: Logical, file: Attribute, place: Place | undefined): Promise<Logical> {
  const changed = await carryUp(node, file);
  if (has(changed, file)) return changed;
  throw errorAt(place, `input_file_name() has no value after rows are grouped or tables are united. ${ADVICE}`);
}
