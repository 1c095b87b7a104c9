import type { ToolContext } from '../context.ts';
import type { Arguments, Parameters } from '../parameter.ts';

export interface ApprovalRequest {
  readonly tool: string;
  /** Checked, and exactly what the tool will run with. Secrets are not masked yet. */
  readonly args: Arguments;
  readonly parameters: Parameters;
  /** The tool's own words, from a `confirm` template, with secrets masked. */
  readonly message?: string;
}

export interface Approvals {
  /** Resolves with the channel's name on a person's yes. Anything else throws a UserError, or InputNeeded. */
  require(request: ApprovalRequest, context: ToolContext): Promise<string>;
}
