import type { Content } from './content.ts';
import type { CallContext } from './context.ts';
import type { Arguments, Parameters } from './parameter.ts';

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
