import type { KeyboardEvent, PointerEvent, ReactNode, RefObject } from 'react';
import { Store, useStore } from '../../common/store.ts';

const MIN_WIDTH = 380;
const KEY_STEPS = new Map([
  ['ArrowLeft', 48],
  ['ArrowRight', -48],
]);

/** Outlasts the panel. Until it is set, the style sheet chooses. */
const chosenWidth = new Store<number | undefined>(undefined);

export function useChosenWidth(): number | undefined {
  return useStore(chosenWidth);
}

/** The panel's left edge, which the pointer and the arrow keys move. */
export function Splitter({ panel, width }: { panel: RefObject<HTMLElement | null>; width: number }): ReactNode {
  const resize = (pixels: number): void => chosenWidth.set(Math.max(MIN_WIDTH, pixels));
  function drag({ currentTarget, pointerId, clientX }: PointerEvent): void {
    if (currentTarget.hasPointerCapture(pointerId)) resize(panel.current!.getBoundingClientRect().right - clientX);
  }
  function step({ key }: KeyboardEvent): void {
    if (KEY_STEPS.has(key)) resize(panel.current!.offsetWidth + KEY_STEPS.get(key)!);
  }
  return (
    <div
      className="monitor-splitter"
      role="separator"
      tabIndex={0}
      aria-label="Width of the monitor"
      aria-orientation="vertical"
      aria-valuenow={Math.round((100 * width) / innerWidth)}
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={drag}
      onDoubleClick={() => chosenWidth.set(undefined)}
      onKeyDown={step}
    />
  );
}
