// The generated loops that call `sendMessage`. In them, the arc `edge` leads from the local source `s` to the local
// target `t`.
import { objectCode } from '../functions/rows.ts';
import { isSourceOnly, receivingSides, SIDES } from './program.ts';
import type { ActiveDirection, Program, Reader, Side } from './program.ts';

type Field = [name: string, code: string];

const LOCALS: Record<Side, string> = { sources: 's', targets: 't' };

/** As a register's `count`: the messages go to the target's slot in the inbox instead. */
const SPILLED = -1;

/** The fields that `reader` reads of a vertex. They come from the master, unless `numberAt` says where else. */
export function cellFields(
  { columns, reads }: Program,
  reader: Reader,
  vertex: string,
  numberAt = (column: number, _position: number): string => `cells${column}[${vertex}]`,
): Field[] {
  return reads[reader].map((column, position) => [
    columns[column],
    `(number = ${numberAt(column, position)}) === number ? number : store.unbox(${column}, ${vertex})`,
  ]);
}

/** Declares the fields of the edge that `sendMessage` is given, and lists them. */
function edgeCode(program: Program, [src, dst]: Field[][]): [declarations: string, fields: string] {
  const attr = program.attributes.map((name, i): Field => [
    name,
    `numbers${i} !== undefined ? numbers${i}[edge] : read${i}(edge)`,
  ]);
  const memberCode: Record<string, string> = { srcId: 'src.id', dstId: 'dst.id' };
  const others = program.members.map((member) => `${member}: ${memberCode[member] ?? member}`);
  return [
    `let number; const src = ${objectCode(src)}, dst = ${objectCode(dst)};`,
    ['src', 'dst', `attr: ${objectCode(attr)}`, ...others].join(', '),
  ];
}

/**
 * While a target's messages are numbers, a dense scan merges them in a register: `merged`, and their `count`. If
 * `sendToDst` can find it as `this`, the register is part of the edge, which the JIT keeps out of memory altogether.
 */
function sendToDstCode({ sendsByMethod, mergesByAdding }: Program): string {
  const merge = mergesByAdding
    ? 'register.merged + message'
    : 'register.count === 0 ? message : mergeMessages(register.merged, message)';
  return `
const sharedRegister = { slot: 0, merged: -0, count: 0 };
function spill(slot, merged, count) {
  if (count === 0) return;
  targetsTaskState.delivered += count - 1;
  targetsDeliver(slot, merged);
}
const sendToDst = function (message) {
  const register = ${sendsByMethod ? 'this' : 'sharedRegister'};
  if (register.count === ${SPILLED}) return targetsDeliver(register.slot, message);
  if (typeof message === 'number') {
    const merged = ${merge};
    register.count++;
    if (typeof merged === 'number') return void (register.merged = merged);
    spill(register.slot, merged, register.count);
  } else {
    spill(register.slot, register.merged, register.count);
    targetsDeliver(register.slot, message);
  }
  register.count = ${SPILLED};
};`;
}

/** Calls `sendMessage` for an arc, with the register in the variables `merged` and `count`. */
function visitCode(program: Program): string {
  const ends = SIDES.map((side) =>
    cellFields(program, side, `${side}[${LOCALS[side]}]`, (_, i) => `${side}Mirror${i}[${side}Base + ${LOCALS[side]}]`),
  );
  const [declarations, fields] = edgeCode(program, ends);
  const call = program.sendsByMethod
    ? `const register = { ${fields}, slot: targetsBase + t, merged, count };
      sendMessage(register);`
    : `const register = sharedRegister;
      register.slot = targetsBase + t, register.merged = merged, register.count = count;
      sendMessage({ ${fields} });`;
  return `
      ${receivingSides(program).includes('sources') ? 'sourcesSlot = sourcesBase + s;' : ''}
      ${program.isTraced ? 'tracer.visit(sources[s], targets[t]);' : ''}
      ${declarations}
      ${call}
      merged = register.merged, count = register.count;`;
}

function unpackCode({ attributes }: Program): string {
  return `
  const { sources, targets, bases: { sources: sourcesBase, targets: targetsBase } } = view;
  ${attributes.map((_, i) => `const { numbers: numbers${i}, read: read${i} } = view.attributes[${i}];`).join('\n')}`;
}

function directionTest({ activeDirection }: Program): (directions: ActiveDirection[], code: string) => string {
  return (directions, code) => (directions.includes(activeDirection) ? code : '');
}

/** Skips a target that must be active and is not. */
function targetActivityCode(program: Program): string {
  const onlyIf = directionTest(program);
  return `
    ${onlyIf(['in', 'both', 'either'], 'const isTargetActive = areAllActive || stamps[targets[t]] >= stamp;')}
    ${onlyIf(['in', 'both'], 'if (!isTargetActive) continue;')}`;
}

function sourceOnlyCode(program: Program): string {
  const onlyIf = directionTest(program);
  const [declarations, fields] = edgeCode(program, [cellFields(program, 'sources', 'v'), []]);
  const readMessage = `
      const s = localSources[edge];
      ${onlyIf(['either'], 'if (!isTargetActive && stamps[sources[s]] < stamp) continue;')}
      const sent = messages[s];`;
  // The kernel has written the sum to the target's slot in the outbox. It is NaN if some source sent nothing.
  const takeSum = `
    const sum = targetsOutboxValues[targetsBase + t];
    if (${onlyIf(['either'], 'isTargetActive &&')} edge < end && sum === sum) {
      targetsPost(place++, targets[t], sum);
      delivered += end - edge;
      continue;
    }`;
  return `
const recording = { vertex: 0, count: 0 };
function recordMessage(message) {
  recording.count += typeof message === 'number' && message === message ? 1 : 2;
  if (recording.count === 1) sourceMessages[recording.vertex] = message;
}

function computeSourceMessages(from, to, changed, outDegrees) {
  const sendToDst = recordMessage;
  try {
    for (let i = from; i < to; i++) {
      const v = verticesReceivers[i];
      if (stamps[v] !== changed || outDegrees[v] === 0) continue;
      recording.vertex = v;
      recording.count = 0;
      ${declarations}
      sendMessage({ ${fields} });
      if (recording.count > 1) return false;
      if (recording.count === 0) sourceMessages[v] = NaN;
    }
    return true;
  } catch {
    return false;
  }
}

function mergeSourceMessages(view, from, to, place, { stamp, areAllActive, messages }) {${unpackCode(program)}
  const { offsets, localSources } = view;
  let delivered = 0;
  for (let t = from; t < to; t++) {${targetActivityCode(program)}
    const end = offsets[t + 1];
    let edge = offsets[t];
    ${program.mergesByAdding ? takeSum : ''}
    let merged = NaN;
    for (; edge < end && merged !== merged; edge++) {${readMessage}
      merged = sent;
    }
    if (merged !== merged) continue;
    delivered++;
    // Unrolled by four, to shorten the dependency chain of merges at high-degree vertices.
    ${onlyIf(['either'], 'if (isTargetActive)')}
    for (; edge + 3 < end; edge += 4) {
      const a = messages[localSources[edge]], b = messages[localSources[edge + 1]];
      const c = messages[localSources[edge + 2]], d = messages[localSources[edge + 3]];
      if (a !== a || b !== b || c !== c || d !== d) break;
      merged = mergeMessages(merged, mergeMessages(mergeMessages(a, b), mergeMessages(c, d)));
      delivered += 4;
    }
    for (; edge < end; edge++) {${readMessage}
      if (sent !== sent) continue;
      merged = mergeMessages(merged, sent);
      delivered++;
    }
    targetsPost(place++, targets[t], merged);
  }
  targetsTaskState.delivered += delivered;
  return place;
}`;
}

function denseScanCode(program: Program): string {
  const checksSources = { out: '!areAllActive', both: '!areAllActive', either: '!isTargetActive', in: 'false' };
  const post = `
    if (count > 0) {
      targetsPost(place++, targets[t], merged);
      delivered += count;
    } else if (count === ${SPILLED} && targetsKinds[targetsBase + t]) {
      targetsPost(place++, targets[t], targetsTake(targetsBase + t));
      targetsTaskState.objects.delete(targetsBase + t);
    }`;
  const sendsToTargets = receivingSides(program).includes('targets');
  return `
function scanAll(view, from, to, place, scan) {${unpackCode(program)}
  const { offsets, localSources } = view;
  const { stamp, areAllActive } = scan;
  let delivered = 0;
  for (let t = from; t < to; t++) {${targetActivityCode(program)}
    const checksSources = ${checksSources[program.activeDirection]};
    if (checksSources && !scan.areSourcesMarked) scan.markActiveSources();
    let merged = -0, count = ${program.isTraced ? SPILLED : 0};
    for (let edge = offsets[t], end = offsets[t + 1]; edge < end; edge++) {
      const s = localSources[edge];
      if (checksSources && activeSources[sourcesBase + s] === 0) continue;
      ${visitCode(program)}
    }
    ${sendsToTargets ? post : ''}
  }
  ${sendsToTargets ? 'targetsTaskState.delivered += delivered;' : ''}
  return place;
}`;
}

function sparseScanCode(program: Program): string {
  const onlyIf = directionTest(program);
  const sendShipped = `
      if (shipsMessages) {
        const sent = sourcesMirror0[sourcesBase + s];
        if (sent === sent) targetsDeliver(targetsBase + t, sent);
        continue;
      }`;
  const visit = `${isSourceOnly(program) ? sendShipped : ''}
      let merged = -0, count = ${SPILLED};
      ${visitCode(program)}`;
  return `
function scanTargets(view, from, to, stamp, shipsMessages) {${unpackCode(program)}
  const { offsets, localSources } = view;
  let arcs = 0;
  for (let i = from; i < to; i++) {
    const t = targetsActiveSlots[i] - targetsBase;
    const first = offsets[t], end = offsets[t + 1];
    arcs += end - first;
    for (let edge = first; edge < end; edge++) {
      const s = localSources[edge];
      ${onlyIf(['both'], 'if (stamps[sources[s]] < stamp) continue;')}
      ${onlyIf(['either'], 'if (stamps[sources[s]] >= stamp) continue;')}
      ${visit}
    }
  }
  return arcs;
}

function scanSources(view, from, to, stamp, shipsMessages) {${unpackCode(program)}
  const { offsets, localTargets, origins } = view.bySource;
  let arcs = 0;
  for (let i = from; i < to; i++) {
    const s = sourcesActiveSlots[i] - sourcesBase;
    const first = offsets[s], end = offsets[s + 1];
    arcs += end - first;
    for (let arc = first; arc < end; arc++) {
      const t = localTargets[arc];
      ${program.attributes.length > 0 ? 'const edge = origins[arc];' : ''}
      ${visit}
    }
  }
  return arcs;
}`;
}

/** The messages for a vertex range go in the outbox's slots of that range's mirrors, which always have room for them. */
function outboxCode(side: Side): string {
  return `
const ${side}Post = (place, vertex, message) => {
  const isNumber = typeof message === 'number';
  ${side}OutboxVertices[place] = isNumber ? vertex : ~vertex;
  ${side}OutboxValues[place] = isNumber ? message : encode(message);
};
flush.${side} = (view, row, rangeSize) => {
  const { ${side}: vertices, bases: { ${side}: base } } = view;
  let range = 0, rangeStart = 0;
  for (let i = base, end = ${side}TaskState.end; i < end; i++) {
    const slot = ${side}Receivers[i];
    const vertex = vertices[slot - base];
    // Receivers are mostly ascending, so reusing the previous range avoids most divisions.
    if (vertex < rangeStart || vertex - rangeStart >= rangeSize) {
      range = (vertex / rangeSize) | 0;
      rangeStart = range * rangeSize;
    }
    ${side}Post(${side}Segments[row + 2 * range + 1]++, vertex, ${side}Take(slot));
  }
};`;
}

export function sendCode(program: Program): string {
  return `
const flush = {};
${receivingSides(program).map(outboxCode).join('')}
var sourcesSlot = 0;
const sendToSrc = (message) => sourcesDeliver(sourcesSlot, message);
${sendToDstCode(program)}
${denseScanCode(program)}
${sparseScanCode(program)}
${isSourceOnly(program) ? sourceOnlyCode(program) : 'var computeSourceMessages, mergeSourceMessages;'}`;
}
