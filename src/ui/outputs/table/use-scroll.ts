import { useRef, useState, type RefObject, type UIEvent } from 'react';
import type { RowScale } from './geometry.ts';

interface Position {
  /** The scrollbar's position, in pixels. */
  scroll: number;
  /** The offset into the rows, in pixels. It differs from `scroll` in a very long table. */
  offset: number;
  left: number;
}

interface Scrolling extends Position {
  /** With no offset, it stays at the same row. */
  moveTo: (offset: number | undefined, left?: number) => void;
  handlers: { onScroll: (event: UIEvent) => void; onScrollEnd: () => void };
}

export function useScroll(scroller: RefObject<HTMLElement | null>, scale: RowScale): Scrolling {
  const [position, setPosition] = useState<Position>({ scroll: 0, offset: 0, left: 0 });
  // Also kept in a ref, because several scroll events may arrive before the next render.
  const latest = useRef(position);
  const record = (next: Position): void => setPosition((latest.current = next));

  function moveTo(wanted = latest.current.offset, left?: number): void {
    const element = scroller.current!;
    const offset = scale.clamp(wanted);
    element.scrollTo({ top: scale.scrollFor(offset), left });
    record({ scroll: element.scrollTop, offset, left: element.scrollLeft });
  }

  function onScroll({ currentTarget: { scrollTop: scroll, scrollLeft: left } }: UIEvent): void {
    record({ scroll, left, offset: scale.offsetAfter(latest.current, scroll) });
  }

  /** Realigns the scrollbar, which small scrolls take out of step with the rows. */
  function onScrollEnd(): void {
    const { offset, scroll } = latest.current;
    if (Math.abs(scale.scrollFor(offset) - scroll) > 1) moveTo(offset);
  }

  return { ...position, moveTo, handlers: { onScroll, onScrollEnd } };
}
