import type { Arguments, Parameters } from '../../catalog/parameter.ts';
import type { ToolContext } from '../../catalog/tool.ts';
import type { ApprovalRecord } from '../../state/task.ts';

export interface ApprovalRequest {
  readonly tool: string;
  /** Of the catalog that the tool is from. */
  readonly revision: number;
  /** Checked, and exactly what the tool will run with. Secrets are not masked yet. */
  readonly args: Arguments;
  readonly parameters: Parameters;
  /** The tool's own words, from a `confirm` template, with secrets masked. */
  readonly message?: string;
  /** What will run, with secrets masked. */
  readonly command?: string;
  readonly profile?: string;
  /** The tool's own setting, which outranks the config's. */
  readonly secondPerson?: boolean;
}

export interface Approvals {
  /** Resolves on a person's yes. Anything else throws a UserError, or InputNeeded. */
  require(request: ApprovalRequest, context: ToolContext): Promise<ApprovalRecord>;
}
