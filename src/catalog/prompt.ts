import type { Content } from './content.ts';
import type { CallContext } from './context.ts';
import { describeParameter } from './input-schema.ts';
import { type Arguments, isRequired, type Parameters } from './parameter.ts';

export type PromptMessage = { role: 'user' | 'assistant'; content: Content };

export type PromptListing = {
  name: string;
  title?: string;
  description?: string;
  arguments: { name: string; description?: string; required: boolean }[];
};

export interface Prompt extends Omit<PromptListing, 'arguments'> {
  readonly parameters: Parameters;
  render(args: Arguments, context: CallContext): PromptMessage[] | Promise<PromptMessage[]>;
}

export function promptListingOf({ name, title, description, parameters }: Prompt): PromptListing {
  const args = Object.entries(parameters).map(([argument, parameter]) => ({
    name: argument,
    description: describeParameter(parameter),
    required: isRequired(parameter),
  }));
  return { name, title, description, arguments: args };
}
