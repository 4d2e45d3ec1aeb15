import { useState } from 'react';

export interface Focus<T> {
  /** What is pointed at, or else what was pressed. */
  current: T | undefined;
  pressed: T | undefined;
  /** The handlers for whatever stands for `item`. */
  on(item: T): Record<'onPointerEnter' | 'onPointerLeave' | 'onClick', () => void>;
}

/** The one thing in a picture that stands out. Pointing picks it for the moment, and pressing until the next press. */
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
