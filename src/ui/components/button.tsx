import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import './button.css';

interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'plain' | 'primary' | 'quiet';
  icon?: LucideIcon;
}

export function Button({ variant = 'plain', icon: Icon, className = '', children, ...rest }: ButtonProps): ReactNode {
  return (
    <button type="button" className={`button button-${variant} ${className}`} {...rest}>
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

interface IconButtonProps extends Omit<ButtonProps, 'children'> {
  icon: LucideIcon;
  /** The button's accessible name and tooltip. */
  label: string;
  shortcut?: string;
}

export function IconButton({ label, shortcut, className = '', ...rest }: IconButtonProps): ReactNode {
  const title = shortcut ? `${label} (${shortcut})` : label;
  return <Button variant="quiet" className={`icon-button ${className}`} aria-label={label} title={title} {...rest} />;
}
