import type { ParameterConfig } from '../../config/types.ts';
import type { TemplateNode } from './syntax.ts';
import { problemAt, type TemplateProblem } from './types.ts';

function mayBeZero({ type, items, enum: choices, min = 0, max = 0 }: ParameterConfig): boolean {
  if (!['integer', 'number'].includes(items ?? type)) return false;
  return choices ? choices.includes(0) : min <= 0 && max >= 0;
}

/** Warns of each `{{#if n}}` that would treat a caller's 0 as if nothing had been sent. */
export function zeroWarnings(nodes: readonly TemplateNode[]): TemplateProblem[] {
  return nodes.flatMap((node) => {
    if (typeof node === 'string' || node.kind === 'value') return [];
    const { parameter, aspect, spot } = node.subject;
    const inner = zeroWarnings([...node.body, ...node.otherwise]);
    const testsNumber = node.kind === 'if' && aspect === (parameter.type === 'array' ? 'item' : 'value');
    if (!testsNumber || !mayBeZero(parameter)) return inner;
    const message =
      `${spot.written} takes 0 for false, as if "${parameter.name}" had not been sent. Rule 0 out with "min: 1", ` +
      'or give it a "default" and drop the branch.';
    return [problemAt(spot, 'warning', message), ...inner];
  });
}
