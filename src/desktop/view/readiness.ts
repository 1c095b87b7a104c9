import { accessibilityAdvice } from '../accessibility-env.ts';
import type { Node } from './nodes.ts';
import type { Refs } from './refs.ts';
import type { Survey } from './survey.ts';

const isPage = ({ widget }: Node): boolean => widget.role === 'document web';

/** A browser builds its tree only once it is asked, so its window and then its page start out empty. */
export function isUnready(node: Node): boolean {
  const { children, text, states, hasOffscreen } = node.widget;
  const isEmpty = children.length === 0 && !text && !hasOffscreen;
  if (isPage(node)) return isEmpty || states.includes('busy');
  return isEmpty && node.depth === 1 && node.window !== undefined && !node.window.minimized;
}

export function unreadyNote(node: Node, refs: Refs): string {
  if (isPage(node)) return `The page ${refs.of(node)} is blank or still loading. desktop_wait waits for its text.`;
  return `The window ${refs.of(node)} is not ready: it has no elements. If it stays so, it lacks accessibility. ${accessibilityAdvice(node.window)}`;
}

/** For a survey of one window. A blank page is ready enough, since a browser may open with one. */
export function unreadiness({ nodes, gaps, windows }: Survey, refs: Refs): string | undefined {
  if (!nodes.some(({ window }) => window)) {
    return (
      gaps[0] ??
      `It is not ready to be read: it is a splash screen, or has no accessibility. ${accessibilityAdvice(windows[0])}`
    );
  }
  const takesInput = nodes.some(({ widget, window }) => window?.focused || widget.states.includes('focusable'));
  if (!takesInput) return 'It is a splash screen. desktop_wait waits for the next window.';
  const unready = nodes.find((node) => isUnready(node) && (!isPage(node) || node.widget.states.includes('busy')));
  return unready && unreadyNote(unready, refs);
}
