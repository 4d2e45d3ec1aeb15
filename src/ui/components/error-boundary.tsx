import { Component, type ReactNode } from 'react';
import { toErrorData } from '../../engine/core/common/errors.ts';
import { Callout } from './callout.tsx';

interface Props {
  /** What could not be shown, to begin a sentence with. */
  subject: string;
  /** When it changes, drawing is tried again. */
  resetKey?: unknown;
  children: ReactNode;
}

interface State {
  message?: string;
  resetKey?: unknown;
}

/** Keeps a part that cannot be drawn, or whose script cannot be loaded, from taking the page with it. */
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
