import type { ReactNode } from 'react';
import type { ErrorData } from '../../engine/core/common/errors.ts';
import { Callout } from '../components/callout.tsx';

/** `children` say where it happened. */
export function ErrorView({
  error: { name, message },
  children,
}: {
  error: ErrorData;
  children?: ReactNode;
}): ReactNode {
  return (
    <Callout tone="danger">
      <div className="error-view">
        <strong>{name === 'KindlingError' ? 'Error' : name}</strong> {children}
        <p>{message}</p>
      </div>
    </Callout>
  );
}
