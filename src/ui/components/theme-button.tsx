import { Moon, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from '../common/store.ts';
import { theme, toggleTheme } from '../common/theme.ts';
import { IconButton } from './button.tsx';

export function ThemeButton(): ReactNode {
  const isDark = useStore(theme) === 'dark';
  return <IconButton icon={isDark ? Sun : Moon} label={isDark ? 'Light theme' : 'Dark theme'} onClick={toggleTheme} />;
}
