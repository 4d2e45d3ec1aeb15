// Generates the inner loops of one program as JavaScript. The buffers are constants and each call site sees one user
// function, so the JIT inlines it and never allocates the vertex and edge objects that it is passed. `Loops` in
// loops.ts describes the result, and `scopeOf` there supplies the constants.
import { objectCode } from '../functions/rows.ts';
import { Mail, receivingSides, SEND_MEMBERS, isSourceOnly, SIDES } from './state.ts';
import type { ActiveDirection, Program, Side } from './state.ts';

type Field = [name: string, code: string];

const LOCALS: Record<Side, string> = { sources: 's', targets: 't' };

/**
 * Merges a message into the slot that the variable `<box>Slot` names. A sender's object is copied, since it may be sent
 * again and `mergeMessages` may work in place.
 */
function deliveryCode(name: string, box: Side | 'vertices', isTraced = false): string {
  return `
var ${box}Slot = 0;
const ${name} = (message) => {
  const slot = ${box}Slot;
  ${box}TaskState.delivered++;
  ${isTraced ? `tracer.sent('${box}', message);` : ''}
  ${box === 'vertices' ? '' : `if (typeof message === 'object') message = copy(message);`}
  if (${box}Kinds[slot] === ${Mail.number}) message = mergeMessages(${box}Values[slot], message);
  else if (${box}Kinds[slot] === ${Mail.none}) ${box}Receivers[${box}TaskState.end++] = slot;
  else message = mergeMessages(${box}TaskState.objects.get(slot), message);
  if (typeof message === 'number') {
    ${box}Values[slot] = message;
    ${box}Kinds[slot] = ${Mail.number};
  } else {
    ${box}TaskState.objects.set(slot, message);
    ${box}Kinds[slot] = ${Mail.object};
  }
};`;
}

function cellCode(number: string, column: number, vertex: string): string {
  return `(number = ${number}) === number ? number : store.unbox(${column}, ${vertex})`;
}

/** Calls `sendMessage` for the arc `edge` from the local source `s` to the local target `t`. */
function callCode({ columns, reads, attributes, members }: Program): string {
  const [src, dst] = SIDES.map((side) =>
    reads[side].map((column, i): Field => {
      const mirror = `${side}Mirror${i}[${side}Base + ${LOCALS[side]}]`;
      return [columns[column], cellCode(mirror, column, `${side}[${LOCALS[side]}]`)];
    }),
  );
  const attr = attributes.map((name, i): Field => [name, `numbers${i} ? numbers${i}[edge] : read${i}(edge)`]);
  const memberCode: Record<string, string> = { srcId: 'src.id', dstId: 'dst.id' };
  const others = members.map((member) => `${member}: ${memberCode[member] ?? member}`);
  return `
      let number;
      const src = ${objectCode(src)};
      const dst = ${objectCode(dst)};
      sendMessage({ src, dst, attr: ${objectCode(attr)}, ${others.join(', ')} });`;
}

/** As `callCode`, with the messages going to the arc's ends. */
function visitCode(program: Program): string {
  const sides = receivingSides(program);
  const slots = sides.map((side) => `${side}Slot = ${side}Base + ${LOCALS[side]};`).join(' ');
  return slots + (program.isTraced ? 'tracer.visit(sources[s], targets[t]);' : '') + callCode(program);
}

function unpackCode({ attributes }: Program): string {
  return `
  const { sources, targets, bases: { sources: sourcesBase, targets: targetsBase } } = view;
  ${attributes.map((_, i) => `const { numbers: numbers${i}, read: read${i} } = view.attributes[${i}];`).join('\n')}`;
}

function directionTest({ activeDirection }: Program): (directions: ActiveDirection[], code: string) => string {
  return (directions, code) => (directions.includes(activeDirection) ? code : '');
}

function sourceOnlyCode(program: Program): string {
  const onlyIf = directionTest(program);
  const readMessage = `
      const s = localSources[edge];
      ${onlyIf(['either'], 'if (!isTargetActive && stamps[sources[s]] < stamp) continue;')}
      const sent = ownMessages[s];`;
  // The kernel has written the sum to the inbox. It is NaN if some source sent nothing.
  const takeSum = `
    const slot = targetsBase + t;
    if (${onlyIf(['either'], 'isTargetActive &&')} edge < end && targetsValues[slot] === targetsValues[slot]) {
      targetsKinds[slot] = ${Mail.number};
      targetsReceivers[targetsTaskState.end++] = slot;
      targetsTaskState.delivered += end - edge;
      continue;
    }`;
  return `
var sendingSlot = 0, sendCount = 0;
function recordMessage(message) {
  sendCount += typeof message === 'number' && message === message ? 1 : 2;
  if (sendCount === 1) sourceMessages[sendingSlot] = message;
}

function computeSourceMessages(view, from, to, stamp) {${unpackCode(program)}
  const sendToDst = recordMessage;
  try {
    for (let s = from; s < to; s++) {
      sourceMessages[sourcesBase + s] = NaN;
      ${onlyIf(['out', 'both'], 'if (stamps[sources[s]] < stamp) continue;')}
      sendCount = 0;
      sendingSlot = sourcesBase + s;
      ${callCode(program)}
      if (sendCount > 1) return false;
    }
    return true;
  } catch {
    return false;
  }
}

function mergeSourceMessages(view, from, to, stamp) {${unpackCode(program)}
  const ownMessages = sourceMessages.subarray(sourcesBase);
  const { offsets, localSources } = view;
  for (let t = from; t < to; t++) {
    const isTargetActive = ${program.activeDirection === 'out' ? 'false' : 'stamps[targets[t]] >= stamp'};
    ${onlyIf(['in', 'both'], 'if (!isTargetActive) continue;')}
    const end = offsets[t + 1];
    let edge = offsets[t];
    ${program.mergesByAdding ? takeSum : ''}
    let merged = NaN;
    for (; edge < end && merged !== merged; edge++) {${readMessage}
      merged = sent;
    }
    if (merged !== merged) continue;
    let merges = 0;
    // Unrolled by four, to shorten the dependency chain of merges at high-degree vertices.
    ${onlyIf(['either'], 'if (isTargetActive)')}
    for (; edge + 3 < end; edge += 4) {
      const a = ownMessages[localSources[edge]], b = ownMessages[localSources[edge + 1]];
      const c = ownMessages[localSources[edge + 2]], d = ownMessages[localSources[edge + 3]];
      if (a !== a || b !== b || c !== c || d !== d) break;
      merged = mergeMessages(merged, mergeMessages(mergeMessages(a, b), mergeMessages(c, d)));
      merges += 4;
    }
    for (; edge < end; edge++) {${readMessage}
      if (sent !== sent) continue;
      merged = mergeMessages(merged, sent);
      merges++;
    }
    targetsSlot = targetsBase + t;
    targetsTaskState.delivered += merges;
    sendToDst(merged);
  }
}`;
}

function scanCode(program: Program): string {
  const { activeDirection: direction, attributes } = program;
  const [visit, unpack, onlyIf] = [visitCode(program), unpackCode(program), directionTest(program)];
  return `
function scanAll(view, from, to, stamp) {${unpack}
  const { offsets, localSources } = view;
  for (let t = from; t < to; t++) {
    const isTargetActive = ${direction === 'out' ? 'false' : 'stamps[targets[t]] >= stamp'};
    ${onlyIf(['in', 'both'], 'if (!isTargetActive) continue;')}
    for (let edge = offsets[t], end = offsets[t + 1]; edge < end; edge++) {
      const s = localSources[edge];
      ${onlyIf(['out', 'both'], 'if (activeSources[sourcesBase + s] === 0) continue;')}
      ${onlyIf(['either'], 'if (!isTargetActive && activeSources[sourcesBase + s] === 0) continue;')}
      ${visit}
    }
  }
}

function scanTargets(view, from, to, stamp) {${unpack}
  const { offsets, localSources } = view;
  for (let i = from; i < to; i++) {
    const t = targetsActiveSlots[i] - targetsBase;
    for (let edge = offsets[t], end = offsets[t + 1]; edge < end; edge++) {
      const s = localSources[edge];
      ${onlyIf(['both'], 'if (stamps[sources[s]] < stamp) continue;')}
      ${onlyIf(['either'], 'if (stamps[sources[s]] >= stamp) continue;')}
      ${visit}
    }
  }
}

function scanSources(view, from, to) {${unpack}
  const { offsets, localTargets, origins } = view.bySource;
  for (let i = from; i < to; i++) {
    const s = sourcesActiveSlots[i] - sourcesBase;
    for (let arc = offsets[s], end = offsets[s + 1]; arc < end; arc++) {
      const t = localTargets[arc];
      ${attributes.length > 0 ? 'const edge = origins[arc];' : ''}
      ${visit}
    }
  }
}`;
}

function updateCode({ columns, reads, isTraced }: Program): string {
  const vertex = reads.vertex.map((column): Field => [columns[column], cellCode(`cells${column}[v]`, column, 'v')]);
  const cases = columns.map((name, column) => {
    const isMirrored = SIDES.some((side) => reads[side].includes(column));
    return `
        case ${JSON.stringify(name)}: {
          const value = result[${JSON.stringify(name)}];
          if (typeof value === 'number' && value === value) {
            if (value === cells${column}[v]) break;
            cells${column}[v] = value;
          } else if (!store.box(${column}, v, value)) break;
          written[${column}] = 1;
          ${isMirrored ? 'changed = 1;' : ''}
          break;
        }`;
  });
  return `
function update(from, to, stamp) {
  for (let i = from; i < to; i++) {
    const v = verticesReceivers[i];
    const message = verticesKinds[v] === ${Mail.number} ? verticesValues[v] : verticesTaskState.objects.get(v);
    verticesKinds[v] = ${Mail.none};
    ${isTraced ? 'tracer.received(v, message);' : ''}
    let number;
    const result = vertexProgram(${objectCode(vertex)}, message);
    if (typeof result !== 'object' && result !== undefined) onUnknownField(result);
    let changed = 0;
    for (const name in result) {
      switch (name) {${cases.join('')}
        default:
          onUnknownField(result, name);
      }
    }
    stamps[v] = stamp + changed;
  }
}`;
}

export function loopSource(program: Program): string {
  const sides = receivingSides(program);
  return `
var sendMessage, mergeMessages, vertexProgram, store, copy, onUnknownField, tracer;
function bind(bindings) {
  ({ sendMessage, mergeMessages, vertexProgram, store, copy, onUnknownField, tracer } = bindings);
}
${sides.map((side) => deliveryCode(SEND_MEMBERS[side], side, program.isTraced)).join('')}
${scanCode(program)}
${isSourceOnly(program) ? sourceOnlyCode(program) : 'var computeSourceMessages, mergeSourceMessages;'}
${deliveryCode('deliver', 'vertices')}

function collect(vertices, values, from, to, readObject) {
  for (let i = from; i < to; i++) {
    const vertex = vertices[i];
    verticesSlot = vertex < 0 ? ~vertex : vertex;
    deliver(vertex < 0 ? readObject(values[i]) : values[i]);
  }
}
${updateCode(program)}
return { bind, scanAll, scanTargets, scanSources, computeSourceMessages, mergeSourceMessages, collect, update };`;
}
