import { useState, useRef, type KeyboardEvent, type ReactNode } from 'react';
import { clamp } from '../../../common/clamp.ts';
import { TableHead } from '../../../components/table-head.tsx';

const MOVES: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, Home: -Infinity, End: Infinity };

interface Focus<T> {
  /** The hovered item, or else the pressed one. */
  current: T | undefined;
  pressed: T | undefined;
  /** The event handlers for an element that represents `item`. */
  on(item: T): Record<'onPointerEnter' | 'onPointerLeave' | 'onClick', () => void>;
}

/** The highlighted item of a picture. Hovering highlights an item temporarily, and pressing until the next press. */
export function useFocus<T>(): Focus<T> {
  const [pointed, setPointed] = useState<T>();
  const [pressed, setPressed] = useState<T>();
  return {
    current: pointed ?? pressed,
    pressed,
    on: (item) => ({
      onPointerEnter: () => setPointed(item),
      onPointerLeave: () => setPointed(undefined),
      onClick: () => setPressed(item === pressed ? undefined : item),
    }),
  };
}

interface VertexRowsProps {
  caption: string;
  headings: string[];
  labels: string[];
  focus: Focus<number>;
  cellsOf: (vertex: number) => ReactNode;
}

/** A row for each vertex, whose name highlights it in the picture. It is one tab stop, and arrows move within it. */
export function VertexRows({ caption, headings, labels, focus, cellsOf }: VertexRowsProps): ReactNode {
  const body = useRef<HTMLTableSectionElement>(null);
  const [stop, setStop] = useState(0);
  function move(event: KeyboardEvent, from: number): void {
    if (!(event.key in MOVES)) return;
    event.preventDefault();
    event.stopPropagation();
    body.current!.querySelectorAll('button')[clamp(from + MOVES[event.key], 0, labels.length - 1)].focus();
  }
  return (
    <div className="vertex-rows">
      <table>
        <caption>{caption}</caption>
        <TableHead headings={['Vertex', ...headings]} />
        <tbody ref={body}>
          {labels.map((label, v) => (
            <tr key={v} data-current={focus.current === v} {...focus.on(v)}>
              <th scope="row">
                <button
                  type="button"
                  title={label}
                  tabIndex={v === Math.min(stop, labels.length - 1) ? 0 : -1}
                  aria-pressed={focus.pressed === v}
                  onFocus={() => setStop(v)}
                  onKeyDown={(event) => move(event, v)}
                >
                  {label || '(no name)'}
                </button>
              </th>
              {cellsOf(v)}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
