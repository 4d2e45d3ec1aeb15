import { Fragment, type ReactNode } from 'react';
import type { ErrorData, Frame } from '../../engine/core/common/errors.ts';
import type { Site } from '../../engine/core/common/site.ts';
import { describeFrame, sectionsOf } from '../../notebook/traceback-text.ts';
import { Callout } from '../components/callout.tsx';

interface Props {
  error: ErrorData;
  /** Names a line of a cell in Python's traceback. */
  placeOf?: (site: Site) => ReactNode;
  /** They say where it happened. */
  children?: ReactNode;
}

export function ErrorView({ error, placeOf, children }: Props): ReactNode {
  return (
    <Callout tone="danger">
      <div className="error-view">
        <strong>{error.name === 'KindlingError' ? 'Error' : error.name}</strong> {children}
        <p>{error.message}</p>
        <Traceback error={error} placeOf={placeOf} />
      </div>
    </Callout>
  );
}

function Traceback({ error, placeOf = ({ line }) => `line ${line}` }: Props): ReactNode {
  const sections = sectionsOf(error);
  if (sections.length === 0) return undefined;
  const last = error.details.traceback?.at(-1);
  const viewOf = (frame: Frame, index: number): ReactNode => (
    <div key={index}>
      {frame.cell ? placeOf({ cell: frame.cell, line: frame.line }) : `${frame.file}, line ${frame.line}`}
      {describeFrame(frame, frame === last ? error.details.column : undefined)}
    </div>
  );
  return (
    <div className="traceback" role="group" aria-label="Traceback">
      {sections.map(({ frames, ending }, index) => (
        <Fragment key={index}>
          {frames.map(viewOf)}
          {ending && <p>{ending}</p>}
        </Fragment>
      ))}
    </div>
  );
}
