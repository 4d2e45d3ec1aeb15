import { ArrowDown, ArrowUp } from 'lucide-react';
import {
  useEffect,
  useEffectEvent,
  useId,
  useImperativeHandle,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import type { CSSProperties, KeyboardEvent, ReactNode, Ref, ComponentProps } from 'react';
import type { TableOutput } from '../../../api/outputs/output.ts';
import type { SortOrder } from '../../../engine/sql/browse/browser.ts';
import { clamp } from '../../common/clamp.ts';
import { formatCount } from '../../common/format.ts';
import { useStore } from '../../common/store.ts';
import { useWidth } from '../../components/use-layout.ts';
import { columnFormat, MAX_SHOWN_CHARS, Value } from './column-format.tsx';
import { ColumnSummaryView } from './column-summary.tsx';
import { edgesOf, leftShowing, ROW_HEIGHT, RowScale } from './geometry.ts';
import type { TableModel } from './table-model.ts';
import { rowAt } from './table-state.ts';
import { useScroll } from './use-scroll.ts';

/** Rendered beyond the viewport, so that scrolling shows no gap before the next render. */
const OVERSCAN_ROWS = 8;
const OVERSCAN_PIXELS = 300;
const MIN_SUMMARY_PIXELS = 190;
const HEADER_ROW = -1;
const PAGE_KEY_ROWS = 10;

export interface GridHandle {
  goToRow(row: number): void;
}

interface GridProps {
  model: TableModel;
  showsSummaries: boolean;
  ref?: Ref<GridHandle>;
}

/** Renders only the rows and columns in view. The grid itself keeps the focus, since scrolling can unmount any cell. */
export function Grid({ model, showsSummaries, ref }: GridProps): ReactNode {
  const { table, canFetchAll } = model;
  const state = useStore(model.state);
  const { rowCount } = state;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const scale = useMemo(() => new RowScale(rowCount), [rowCount]);
  const { scroll, offset, left, moveTo, handlers } = useScroll(scroller, scale);
  const [chosen, setCursor] = useState<CellPosition>({ row: HEADER_ROW, column: 0 });
  const cursor = { ...chosen, row: Math.min(chosen.row, rowCount - 1) };
  const filterKey = JSON.stringify(state.filter);
  const toTop = useEffectEvent(() => offset > 0 && moveTo(0));
  useLayoutEffect(() => void toTop(), [filterKey]);

  const numberWidth = 18 + 7 * formatCount((canFetchAll ? state.totalRows : undefined) ?? rowCount).length;
  const viewWidth = (useWidth(scroller) || innerWidth) - numberWidth;
  const widths = state.widths.map((width) => Math.max(width, showsSummaries ? MIN_SUMMARY_PIXELS : 0));
  const edges = edgesOf(widths);
  const firstColumn = Math.max(
    0,
    edges.findLastIndex((edge) => edge <= left - OVERSCAN_PIXELS),
  );
  const columns = [...widths.keys()].filter((i) => i >= firstColumn && edges[i] < left + viewWidth + OVERSCAN_PIXELS);
  const endColumn = firstColumn + columns.length;
  const end = Math.min(rowCount, Math.ceil((offset + scale.viewHeight) / ROW_HEIGHT) + OVERSCAN_ROWS);
  const start = clamp(Math.floor(offset / ROW_HEIGHT) - OVERSCAN_ROWS, 0, end);
  const rows = Array.from({ length: end - start }, (_, i) => rowAt(state, start + i));

  useEffect(
    () => model.show({ start, end }, { start: firstColumn, end: showsSummaries ? endColumn : firstColumn }),
    [model, state.order, state.filter, start, end, firstColumn, endColumn, showsSummaries],
  );

  // Formats use all fetched rows, since one chosen from the first rows alone could hide the decimals of later ones.
  const formats = useMemo(() => {
    const known = [table.rows, ...state.pages.values()].flat();
    return Array.from({ length: endColumn - firstColumn }, (_, i) =>
      columnFormat(
        known.map((row) => row[firstColumn + i]),
        table.columns[firstColumn + i],
      ),
    );
  }, [table, state.pages, firstColumn, endColumn]);

  // Columns widen as longer values arrive. This scrolls to compensate, so that the columns in view stay in place.
  const drawnEdges = useRef(edges);
  useLayoutEffect(() => {
    const before = drawnEdges.current;
    drawnEdges.current = edges;
    if (before.at(-1) === edges.at(-1)) return;
    const first = Math.max(
      0,
      before.findLastIndex((edge) => edge <= left),
    );
    const held = left + edges[first] - before[first];
    const showedCursor = Math.abs(leftShowing(before, cursor.column, left, viewWidth) - left) <= 1;
    moveTo(undefined, showedCursor ? leftShowing(edges, cursor.column, held, viewWidth) : held);
  });

  function moveCursor(position: CellPosition): void {
    const { row, column } = position;
    const top = row * ROW_HEIGHT;
    setCursor(position);
    moveTo(clamp(offset, top + ROW_HEIGHT - scale.viewHeight, top), leftShowing(edges, column, left, viewWidth));
  }

  useImperativeHandle(ref, () => ({
    goToRow(row) {
      setCursor({ ...cursor, row });
      moveTo(row * ROW_HEIGHT);
      scroller.current!.focus({ preventScroll: true });
    },
  }));

  function sortBy(column: number): void {
    setCursor({ row: HEADER_ROW, column });
    if (!model.canSort(column)) return;
    model.cycleOrder(column);
    moveTo(0);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const next = cursorAfterKey(event, cursor, { row: rowCount - 1, column: widths.length - 1 });
    if (next) moveCursor(next);
    else if (cursor.row === HEADER_ROW && ['Enter', ' '].includes(event.key)) sortBy(cursor.column);
    else if (event.key === 'c' && (event.ctrlKey || event.metaKey) && getSelection()!.isCollapsed) copyCell();
    else return;
    event.preventDefault();
  }

  function copyCell(): void {
    const value =
      cursor.row === HEADER_ROW ? table.columns[cursor.column].name : rowAt(state, cursor.row)?.[cursor.column];
    // The clipboard API is missing on plain HTTP.
    void navigator.clipboard?.writeText(value == null ? '' : columnFormat([]).exact(value));
  }

  const cellProps = (row: number, column: number): object => ({
    id: `${id}${row}.${column}`,
    style: { width: widths[column] },
    'aria-colindex': column + 2,
    'data-numeric': formats[column - firstColumn].isNumeric,
    'data-cursor': (row === cursor.row && column === cursor.column) || undefined,
  });
  const isCursorDrawn =
    columns.includes(cursor.column) && (cursor.row === HEADER_ROW || (cursor.row >= start && cursor.row < end));
  const headRows = showsSummaries ? 2 : 1;
  const sizes = {
    '--number-width': `${numberWidth}px`,
    '--skipped-width': `${edges[firstColumn]}px`,
    '--view-height': `${scale.viewHeight}px`,
    '--rows-height': `${scale.elementHeight}px`,
    '--table-width': `${numberWidth + edges.at(-1)!}px`,
  } as CSSProperties;

  return (
    <div
      ref={scroller}
      className="table-grid"
      style={sizes}
      role="grid"
      tabIndex={0}
      aria-label="Rows"
      aria-description={canFetchAll ? 'Move with the arrow keys. Enter on a heading sorts.' : undefined}
      aria-readonly
      aria-rowcount={state.isCounted ? headRows + rowCount : -1}
      aria-colcount={1 + widths.length}
      aria-activedescendant={isCursorDrawn ? `${id}${cursor.row}.${cursor.column}` : undefined}
      aria-busy={!state.problem && (state.nextFilter !== undefined || rows.includes(undefined))}
      data-summaries={showsSummaries}
      onKeyDown={onKeyDown}
      {...handlers}
    >
      <table role="presentation">
        <thead role="rowgroup">
          <tr role="row" aria-rowindex={1}>
            <td className="row-number" aria-hidden />
            {columns.map((column) => (
              <Heading
                key={column}
                {...cellProps(HEADER_ROW, column)}
                column={table.columns[column]}
                sort={model.canSort(column) ? sortOf(state.order, column) : undefined}
                onClick={() => sortBy(column)}
              />
            ))}
          </tr>
          {showsSummaries && (
            <tr role="row" aria-rowindex={2} className="summary-row">
              <th role="rowheader" className="row-number">
                <span className="visually-hidden">Summary</span>
              </th>
              {columns.map((column) => (
                <td key={column} role="gridcell" aria-colindex={column + 2} style={{ width: widths[column] }}>
                  {state.summaries.has(column) ? (
                    <ColumnSummaryView summary={state.summaries.get(column)!} rows={rowCount} />
                  ) : (
                    !state.problem && <p className="column-summary">Counting…</p>
                  )}
                </td>
              ))}
            </tr>
          )}
        </thead>
        <tbody role="rowgroup" style={{ top: scroll - offset + start * ROW_HEIGHT }}>
          {rows.map((cells, i) => {
            const row = start + i;
            return (
              <tr key={row} role="row" aria-rowindex={headRows + row + 1} data-striped={row % 2 === 1}>
                <th role="rowheader" className="row-number" aria-colindex={1}>
                  {formatCount(row + 1)}
                </th>
                {columns.map((column, j) => (
                  <td
                    key={column}
                    role="gridcell"
                    {...cellProps(row, column)}
                    title={cells && formats[j].exact(cells[column]).slice(0, MAX_SHOWN_CHARS)}
                    onClick={() => setCursor({ row, column })}
                  >
                    {cells ? <Value value={cells[column]} format={formats[j]} /> : <span className="cell-awaited" />}
                  </td>
                ))}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

type Sort = 'none' | 'ascending' | 'descending';

function sortOf(order: SortOrder | undefined, column: number): Sort {
  if (order?.column !== column) return 'none';
  return order.descending ? 'descending' : 'ascending';
}

interface HeadingProps extends ComponentProps<'th'> {
  column: TableOutput['columns'][number];
  /** Undefined if the table cannot be sorted by this column. */
  sort: Sort | undefined;
}

function Heading({ column: { name, type }, sort, ...rest }: HeadingProps): ReactNode {
  const Arrow = sort === 'descending' ? ArrowDown : ArrowUp;
  return (
    <th role="columnheader" title={`${name}: ${type}`} aria-sort={sort} {...rest}>
      <span>
        <b>{name}</b>
        {sort && <Arrow aria-hidden />}
      </span>{' '}
      <small>{type}</small>
    </th>
  );
}

interface CellPosition {
  row: number;
  column: number;
}

/** Where a key takes the cursor, as in a spreadsheet. `last` is the bottom right corner. */
function cursorAfterKey(
  { key, ctrlKey, metaKey }: KeyboardEvent,
  { row, column }: CellPosition,
  last: CellPosition,
): CellPosition | undefined {
  const isFar = ctrlKey || metaKey;
  const step = isFar ? Infinity : 1;
  const moves: Record<string, Partial<CellPosition> | undefined> = {
    ArrowUp: { row: row - step },
    ArrowDown: { row: row + step },
    ArrowLeft: { column: column - step },
    ArrowRight: { column: column + step },
    PageUp: { row: row - PAGE_KEY_ROWS },
    PageDown: { row: row + PAGE_KEY_ROWS },
    Home: { column: 0, row: isFar ? HEADER_ROW : row },
    End: { column: last.column, row: isFar ? last.row : row },
  };
  if (!moves[key]) return undefined;
  const next = { row, column, ...moves[key] };
  return {
    row: clamp(next.row, HEADER_ROW, last.row),
    column: clamp(next.column, 0, last.column),
  };
}
