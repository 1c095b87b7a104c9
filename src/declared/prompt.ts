import type { Prompt } from '../catalog/prompt.ts';
import type { PromptConfig } from '../config/types.ts';
import { declaredParameters } from './parameters.ts';
import type { EntryScope } from './scope.ts';
import { compileText } from './template/text.ts';

export function declaredPrompt(
  { name, title, description, parameters, template }: PromptConfig,
  scope: EntryScope,
): Prompt {
  const text = scope.checked('template', compileText(template, parameters));
  return {
    name,
    title,
    description,
    parameters: declaredParameters(parameters, scope),
    render: (args) => [{ role: 'user', content: { type: 'text', text: text.render(args) } }],
  };
}
