import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from 'react';
import type { ErrorData } from '../../engine/core/common/errors.ts';
import type { Cell } from '../../notebook/cell.ts';
import { firstPaint } from '../common/first-paint.ts';
import { Store, useStore } from '../common/store.ts';
import { Callout } from '../components/callout.tsx';
import { useNearViewport } from '../components/use-layout.ts';
import type { FocusRequest } from '../workspace/notebook-document.ts';
import { useRunner } from '../workspace/workspace.ts';
import type { LiveEditor } from './live-editor.ts';
import './editor.css';

interface CellEditorProps {
  cell: Cell;
  label: string;
  /** An error to mark at its line. */
  error: ErrorData | undefined;
  focusRequest: FocusRequest | undefined;
  hasFocus: boolean;
  onChange: (source: string) => void;
  onCursor: (offset: number) => void;
  onLeave: (step: -1 | 1) => void;
  /** Called when the placeholder text is clicked before the editor has loaded. */
  onFocusWanted: () => void;
  onFocusChange: (hasFocus: boolean) => void;
}

type EditorModule = typeof import('./live-editor.ts');

/** Users often click a cell only to run it, and its jobs then need every core, so the language service waits. */
const LANGUAGE_SERVICE_DELAY_MS = 1500;

const editorModule = new Store<EditorModule | 'failed' | undefined>(undefined);

void firstPaint
  // Monaco measures its font only once, so the font must be loaded first.
  .then(() => Promise.all([import('./live-editor.ts'), document.fonts.load('13px "JetBrains Mono Variable"')]))
  .then(
    ([loaded]) => editorModule.set(loaded),
    () => editorModule.set('failed'),
  );

/** Shows plain text until Monaco has loaded and while the cell is far from the viewport, and Monaco otherwise. */
export function CellEditor(props: CellEditorProps): ReactNode {
  const { cell, label, error, focusRequest, hasFocus } = props;
  const container = useRef<HTMLDivElement>(null);
  const editor = useRef<LiveEditor>(undefined);
  const needsEditor = useNearViewport(container, 600) || hasFocus || focusRequest !== undefined;
  const loaded = useStore(editorModule);
  const monaco = loaded === 'failed' ? undefined : loaded;
  const [height, setHeight] = useState<number>();

  const onChange = useEffectEvent(props.onChange);
  const onFocusChange = useEffectEvent(props.onFocusChange);
  const onCursor = useEffectEvent(props.onCursor);
  const onLeave = useEffectEvent(props.onLeave);
  const currentCell = useEffectEvent(() => cell);
  useEffect(() => {
    if (!needsEditor || !monaco) return undefined;
    editor.current = new monaco.LiveEditor(container.current!, currentCell(), {
      onChange: (source) => onChange(source),
      onFocusChange: (value) => onFocusChange(value),
      onCursor: (offset) => onCursor(offset),
      onLeave: (step) => onLeave(step),
      onHeight: setHeight,
    });
    return () => {
      editor.current?.dispose();
      editor.current = undefined;
    };
  }, [needsEditor, monaco]);

  const isLive = needsEditor && monaco !== undefined;
  useEffect(() => editor.current?.describe(cell.kind, label), [isLive, cell.kind, label]);
  useEffect(() => editor.current?.markError(error), [isLive, error]);
  useEffect(() => focusRequest && editor.current?.focus(focusRequest.line), [isLive, focusRequest]);

  const [isHovered, setIsHovered] = useState(false);
  const isIdleInCell = useRunner((runner) => (hasFocus || isHovered) && !runner.busy);
  useEffect(() => {
    if (!isIdleInCell || !isLive) return undefined;
    const timer = setTimeout(() => editor.current?.needLanguageService(), LANGUAGE_SERVICE_DELAY_MS);
    return () => clearTimeout(timer);
  }, [isIdleInCell, isLive]);

  return (
    <div className="cell-editor" onPointerEnter={() => setIsHovered(true)} onPointerLeave={() => setIsHovered(false)}>
      <div ref={container} style={{ minHeight: height }}>
        {!isLive && <pre onClick={props.onFocusWanted}>{`${cell.source}\n`}</pre>}
      </div>
      {loaded === 'failed' && <Callout tone="danger">The editor did not load. Reload the page to try again.</Callout>}
    </div>
  );
}
