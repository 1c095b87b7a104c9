import type { Modifier } from '../screen.ts';

export interface Keyboard {
  readonly program: 'wtype' | 'ydotool';
  checkText?(text: string): void;
  type(text: string): Promise<void>;
  press(key: string, modifiers: readonly Modifier[]): Promise<void>;
}
