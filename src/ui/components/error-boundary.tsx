import { Component, type ReactNode } from 'react';
import { toErrorData } from '../../engine/core/common/errors.ts';
import { Callout } from './callout.tsx';

interface Props {
  /** Names the children, as the subject of the error message. */
  subject: string;
  /** When this changes, the children are rendered again after an error. */
  resetKey?: unknown;
  children: ReactNode;
}

interface State {
  message?: string;
  resetKey?: unknown;
}

/** Shows an error in place of children that fail to render or load, so that the rest of the page keeps working. */
export class ErrorBoundary extends Component<Props, State> {
  override state: State = {};

  static getDerivedStateFromError(error: unknown): { message: string } {
    return { message: toErrorData(error).message };
  }

  static getDerivedStateFromProps({ resetKey }: Props, state: State): State {
    return resetKey === state.resetKey ? state : { resetKey, message: undefined };
  }

  override render(): ReactNode {
    if (this.state.message === undefined) return this.props.children;
    return (
      <Callout tone="danger">
        {this.props.subject} could not be shown: {this.state.message}
      </Callout>
    );
  }
}
