import { monitorView } from '../monitor/state/monitor-view.ts';
import { openPanel } from './shell-state.ts';

/** In a narrower window, a panel on each side leaves too little of the notebook to read. */
const ROOM_FOR_BOTH = 1240;

/** Makes the rail's panel and the monitor's take turns in a narrow window. Gives the function that ends this. */
export function keepToOneSidePanel(): () => void {
  const isCrowded = (): boolean => innerWidth < ROOM_FOR_BOTH && Boolean(openPanel.get() && monitorView.get());
  const stops = [
    openPanel.subscribe(() => isCrowded() && monitorView.set(undefined)),
    monitorView.subscribe(() => isCrowded() && openPanel.set(undefined)),
  ];
  return () => stops.forEach((stop) => stop());
}
