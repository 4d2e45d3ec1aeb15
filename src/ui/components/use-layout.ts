import { useEffect, useLayoutEffect, useState, type RefObject } from 'react';

/** Whether the element is within `margin` pixels of the viewport. Editors and WebGL contexts exist only while it is. */
export function useNearViewport(element: RefObject<Element | null>, margin: number): boolean {
  const [isNear, setIsNear] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setIsNear(entries.at(-1)!.isIntersecting), {
      rootMargin: `${margin}px 0px`,
    });
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, [element, margin]);
  return isNear;
}

export function useWidth(element: RefObject<Element | null>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry.contentRect.width)));
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, [element]);
  return width;
}
