import { Expand, ImageDown, Minus, Plus, Scan } from 'lucide-react';
import { use, useEffect, useEffectEvent, useRef, type KeyboardEvent, type ReactNode, type RefObject } from 'react';
import { useStore } from '../../common/store.ts';
import { theme } from '../../common/theme.ts';
import { IconButton } from '../../components/button.tsx';
import { useNearViewport } from '../../components/use-layout.ts';
import { HasWorkers, SampleFraction } from '../context/output-context.ts';
import type { LegendEntry, LegendKey } from './encodings.ts';
import { exportPng } from './export-png.ts';
import { PrintedPicture } from './printed-picture.tsx';
import { GraphRenderer } from './renderer.ts';
import type { Exploration } from './use-exploration.ts';
import { VertexDetails } from './vertex-details.tsx';
import { VertexSearch } from './vertex-search.tsx';

const ARROWS: Record<string, [right: number, down: number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const CAMERA_KEYS: Record<string, ((renderer: GraphRenderer) => void) | undefined> = {
  '+': (renderer) => renderer.zoomIn(),
  '=': (renderer) => renderer.zoomIn(),
  '-': (renderer) => renderer.zoomOut(),
  '0': (renderer) => renderer.fit(),
};
const KEY_HELP = 'Arrows pan, + and − zoom, 0 fits, and Enter selects a vertex or adds its neighbours.';

/** The renderer exists only while the container is near the viewport. */
function useRenderer(
  container: RefObject<HTMLElement | null>,
  exploration: Exploration,
): RefObject<GraphRenderer | undefined> {
  const { scene, selected, part, select, expand, move } = exploration;
  const renderer = useRef<GraphRenderer>(undefined);
  const isLive = useNearViewport(container, 200) && scene !== undefined;
  const currentTheme = useStore(theme);
  const onSelect = useEffectEvent(select);
  const onMove = useEffectEvent(move);
  const onExpand = useEffectEvent((vertex: number) => expand?.(part.ids[vertex]));
  const currentScene = useEffectEvent(() => scene!);
  useEffect(() => {
    if (!isLive) return undefined;
    renderer.current = new GraphRenderer(container.current!, currentScene(), { onSelect, onExpand, onMove });
    return () => {
      renderer.current?.kill();
      renderer.current = undefined;
    };
  }, [container, isLive, currentTheme]);
  useEffect(() => renderer.current?.show(scene!, selected), [scene, selected, isLive, currentTheme]);
  return renderer;
}

export function Explorer({ exploration, onEnlarge }: { exploration: Exploration; onEnlarge?: () => void }): ReactNode {
  const { part, scene, selected, extent, explanation, status, select, expand, move } = exploration;
  const container = useRef<HTMLDivElement>(null);
  const renderer = useRenderer(container, exploration);
  const fraction = use(SampleFraction);
  const isInReport = !use(HasWorkers);

  function handleKey(event: KeyboardEvent): void {
    const [arrow, moveCamera] = [ARROWS[event.key], CAMERA_KEYS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey || !renderer.current) return;
    if (arrow && event.shiftKey && selected !== undefined) move(selected, renderer.current.nudged(selected, ...arrow));
    else if (arrow) renderer.current.pan(...arrow);
    else if (moveCamera) moveCamera(renderer.current);
    else if (event.key !== 'Enter' || part.ids.length === 0) return;
    else if (selected === undefined) select(0);
    else expand?.(part.ids[selected]);
    event.preventDefault();
  }

  function closeDetails(): void {
    select(undefined);
    container.current!.focus({ preventScroll: true });
  }

  function handleEscape(event: KeyboardEvent): void {
    if (event.key !== 'Escape' || selected === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    closeDetails();
  }

  return (
    <div className="graph-view graph-explorer" aria-busy={!scene} onKeyDown={handleEscape}>
      <div className="graph-bar">
        <VertexSearch exploration={exploration} />
        <RoleSelect exploration={exploration} of="size" label="Size" />
        <RoleSelect exploration={exploration} of="color" label="Colour" />
        <RoleSelect exploration={exploration} of="label" label="Label" />
      </div>
      <div className="graph-body">
        <div className="graph-stage">
          <div
            ref={container}
            className="graph-canvas"
            role="application"
            aria-label={`Graph: ${extent}. ${KEY_HELP}`}
            tabIndex={0}
            onKeyDown={handleKey}
          />
          {isInReport && scene && <PrintedPicture scene={scene} />}
          <p className="graph-keys" aria-hidden>
            {KEY_HELP}
          </p>
          {!scene && <p className="graph-waiting">Laying out the graph…</p>}
          <div className="graph-controls">
            <IconButton icon={Plus} label="Zoom in" onClick={() => renderer.current?.zoomIn()} />
            <IconButton icon={Minus} label="Zoom out" onClick={() => renderer.current?.zoomOut()} />
            <IconButton icon={Scan} label="Fit the graph" onClick={() => renderer.current?.fit()} />
            {onEnlarge && <IconButton icon={Expand} label="Open a larger view" onClick={onEnlarge} />}
            <IconButton
              icon={ImageDown}
              label="Save as PNG"
              onClick={() =>
                renderer.current &&
                exportPng(renderer.current.drawNow(), scene!.encoding.legend, [extent, explanation], fraction)
              }
            />
          </div>
          <p className="graph-news" role="status">
            {status}
          </p>
        </div>
        {selected !== undefined && <VertexDetails exploration={exploration} vertex={selected} onClose={closeDetails} />}
      </div>
      <p className="output-caption">
        <span>{extent}</span>
        {scene && <Legend entries={scene.encoding.legend} />}
        {explanation && <span className="graph-explanation">{explanation}</span>}
      </p>
    </div>
  );
}

interface RoleSelectProps {
  exploration: Exploration;
  of: 'size' | 'color' | 'label';
  label: string;
}

function RoleSelect({ exploration: { output, roles, setRoles }, of: role, label }: RoleSelectProps): ReactNode {
  return (
    <label>
      <span>{label}</span>
      <select
        value={roles[role] ?? (role === 'label' ? 0 : '')}
        onChange={({ target: { value } }) => setRoles({ ...roles, [role]: value === '' ? undefined : Number(value) })}
      >
        {role !== 'label' && <option value="">All alike</option>}
        {output.columns.map(
          ({ name, isNumeric }, column) =>
            (isNumeric || role !== 'size') && (
              <option key={column} value={column}>
                {name}
              </option>
            ),
        )}
      </select>
    </label>
  );
}

function Legend({ entries }: { entries: LegendEntry[] }): ReactNode {
  return entries.map(({ role, column, keys }) => (
    <span key={role} className="legend">
      {role} <b>{column}</b>{' '}
      {keys.map((key, i) => (
        <span key={i} className="legend-key">
          {key.width > 0 && <Mark {...key} />}
          <bdi>{key.text}</bdi>{' '}
        </span>
      ))}
    </span>
  ));
}

function Mark({ colors, width }: LegendKey): ReactNode {
  const isRamp = colors.length > 1;
  const background = isRamp ? `linear-gradient(to right, ${colors.join()})` : colors[0];
  return <span style={{ width, height: isRamp ? 8 : width, background }} />;
}
