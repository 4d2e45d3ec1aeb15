import { ChevronLeft, ChevronRight, Pause, Play } from 'lucide-react';
import { useEffect, useMemo, useState, type CSSProperties, type ReactNode } from 'react';
import { describeEnding, describeSketch, describeSuperstep } from '../../../../api/graph/views/captions.ts';
import type { PregelOutput } from '../../../../api/outputs/graph-outputs.ts';
import { clip } from '../../../../engine/core/common/format.ts';
import { clamp } from '../../../common/clamp.ts';
import { countOf } from '../../../common/format.ts';
import { IconButton } from '../../../components/button.tsx';
import { layOutSketch, type SketchLayout } from './sketch-layout.ts';
import { along, Edge, EdgeValue, Picture, Tag, translate, VertexLabel } from './sketch.tsx';
import { useFocus, VertexRows } from './vertex-rows.tsx';

const STEP_MS = 1600;
/** With more messages, their texts would cover the graph, so they are drawn as dots until a vertex is picked. */
const MAX_TAGGED_MESSAGES = 30;
/** With more edges, their values are written only for the picked vertex. */
const MAX_VALUED_EDGES = 40;
const MAX_CROWDED_VALUE_CHARS = 3;
const MAX_LISTED_MESSAGES = 3;

type Message = PregelOutput['supersteps'][0]['sent'][0];

/** Merges the messages that went the same way along an edge into one, with all their texts. */
function bundle(sent: Message[]): Message[] {
  const bundles = new Map<string, Message>();
  for (const message of sent) {
    const key = `${message.from} ${message.to} ${message.isToSource}`;
    const earlier = bundles.get(key);
    bundles.set(key, earlier ? { ...message, text: `${earlier.text}, ${message.text}` } : message);
  }
  return [...bundles.values()];
}

export default function PregelView({ run }: { run: PregelOutput }): ReactNode {
  const { labels, edges, edgeColumns, columns, supersteps } = run;
  const layout = useMemo(() => layOutSketch(run), [run]);
  const vertex = useFocus<number>();
  const [wanted, setWanted] = useState(0);
  const last = supersteps.length - 1;
  const number = Math.min(wanted, last);
  const { received, values, changed, sent } = supersteps[number];
  const earlier = supersteps[number - 1]?.values ?? run.before;

  const merged = new Map(received.map(({ to, text }) => [to, text]));
  const isPicked = ({ from, to }: Pick<Message, 'from' | 'to'>): boolean =>
    vertex.current === undefined || from === vertex.current || to === vertex.current;
  const messages = bundle(sent).filter(isPicked);
  const carries = (from: number, to: number): boolean =>
    messages.some((message) => {
      const isForward = message.from === from && message.to === to;
      const isBackward = message.from === to && message.to === from;
      return run.directed ? (message.isToSource ? isBackward : isForward) : isForward || isBackward;
    });
  const stateOf = (v: number): string => (changed.includes(v) ? 'changed' : merged.has(v) ? 'active' : 'idle');
  const hasRoom = (v: number): boolean => !layout.isCrowded || vertex.current === v;
  const valueOf = (v: number): string => values.map((column) => column[v]).join(' · ');

  return (
    <div className="graph-view teaching-view">
      <div className="teaching-bar">
        <Stepper number={number} last={last} onStep={setWanted} />
        <p role="status">
          <b>Superstep {number}.</b> {describeSuperstep(run, number)} {number === last && describeEnding(run)}
        </p>
      </div>
      <div className="teaching-body">
        <Picture label={`Superstep ${number} on ${describeSketch(run)}`}>
          {edges.map(({ from, to }, i) => (
            <Edge
              key={i}
              {...{ sketch: run, layout, from, to }}
              data-busy={carries(from, to)}
              data-faded={!isPicked({ from, to })}
            />
          ))}
          {edgeColumns.length > 0 &&
            (edges.length <= MAX_VALUED_EDGES || vertex.current !== undefined) &&
            edges.filter(isPicked).map((edge, i) => <EdgeValue key={i} {...{ sketch: run, layout, edge }} />)}
          {layout.points.map((point, v) => (
            <g key={v} transform={translate(point)} data-state={stateOf(v)} {...vertex.on(v)}>
              <title>{`${labels[v]}: ${valueOf(v)}`}</title>
              <circle className="sketch-vertex" r={layout.radius} />
              <VertexLabel text={labels[v]} radius={layout.radius} isWanted={hasRoom(v)} />
              {(hasRoom(v) || valueOf(v).length <= MAX_CROWDED_VALUE_CHARS) && (
                <text className="sketch-value" y={layout.radius + 10}>
                  {clip(valueOf(v), 18)}
                </text>
              )}
            </g>
          ))}
          {messages.map((message) => (
            <MessageMark
              key={`${number} ${message.from} ${message.to} ${message.isToSource}`}
              {...{ layout, message }}
              isTagged={messages.length <= MAX_TAGGED_MESSAGES}
            />
          ))}
        </Picture>
        <div className="teaching-side">
          <VertexRows
            caption={`In superstep ${number}`}
            headings={['Got', ...columns, 'Sent']}
            labels={labels}
            focus={vertex}
            cellsOf={(v) => (
              <>
                <td>{merged.get(v)}</td>
                {values.map(({ [v]: value }, i) => (
                  <td key={i} data-changed={changed.includes(v)}>
                    {earlier[i][v] !== value && earlier[i][v] && <s>{earlier[i][v]}</s>} {value}
                  </td>
                ))}
                <td>
                  <SentList
                    messages={sent.filter(({ from }) => from === v)}
                    labels={labels}
                    isOpen={vertex.pressed === v}
                  />
                </td>
              </>
            )}
          />
        </div>
      </div>
      <p className="output-caption">
        <span>{describeSketch(run)}</span>
        {edgeColumns.length > 0 && (
          <span className="legend">
            On the edges <b>{edgeColumns.join(' · ')}</b>
            {edges.length > MAX_VALUED_EDGES && ' (point at a vertex)'}
          </span>
        )}
        <span className="legend pregel-keys">
          <span data-state="changed">Changed</span>
          <span data-state="active">Got a message</span>
          <span data-state="idle">Asleep</span>
          <span data-state="message">Message</span>
        </span>
      </p>
    </div>
  );
}

/** A long list shows only its count until its row is pressed. */
function SentList({ messages, labels, isOpen }: { messages: Message[]; labels: string[]; isOpen: boolean }): ReactNode {
  if (messages.length > MAX_LISTED_MESSAGES && !isOpen)
    return <span className="muted">{countOf(messages.length, 'message')}</span>;
  return messages.map(({ to, text }, i) => (
    <div key={i}>
      {text} <span className="muted">to {labels[to]}</span>
    </div>
  ));
}

function Stepper({ number, last, onStep }: { number: number; last: number; onStep: (to: number) => void }): ReactNode {
  const [isPlaying, setIsPlaying] = useState(false);
  useEffect(() => {
    if (!isPlaying) return undefined;
    const timer = setTimeout(() => {
      onStep(number + 1);
      setIsPlaying(number + 1 < last);
    }, STEP_MS);
    return () => clearTimeout(timer);
  }, [isPlaying, number, last, onStep]);
  function goTo(to: number): void {
    setIsPlaying(false);
    onStep(clamp(to, 0, last));
  }
  function togglePlay(): void {
    if (number === last) onStep(0);
    setIsPlaying(!isPlaying);
  }
  // The ends are not `disabled`, which would drop the keyboard's focus on reaching them.
  return (
    <div className="stepper">
      <IconButton icon={isPlaying ? Pause : Play} label={isPlaying ? 'Pause' : 'Play'} onClick={togglePlay} />
      <IconButton
        icon={ChevronLeft}
        label="Previous superstep"
        aria-disabled={number === 0}
        onClick={() => goTo(number - 1)}
      />
      <input
        type="range"
        aria-label="Superstep"
        max={last}
        value={number}
        onChange={({ target }) => goTo(target.valueAsNumber)}
      />
      <IconButton
        icon={ChevronRight}
        label="Next superstep"
        aria-disabled={number === last}
        onClick={() => goTo(number + 1)}
      />
    </div>
  );
}

/** A message that moves from its sender and stops short of its receiver. */
function MessageMark({
  layout,
  message,
  isTagged,
}: {
  layout: SketchLayout;
  message: Message;
  isTagged: boolean;
}): ReactNode {
  const [start, end] = [0, message.isToSource ? 0.82 : 0.66].map((share) =>
    along(layout, message.from, message.to, share),
  );
  const style = { '--sent-from': `${start.x - end.x}px ${start.y - end.y}px` } as CSSProperties;
  return (
    <g transform={translate(end)}>
      <g className="sketch-message" style={style}>
        {isTagged ? <Tag text={clip(message.text, 12)} /> : <circle r={2.5} />}
      </g>
    </g>
  );
}
