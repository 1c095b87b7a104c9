import { didYouMean } from '../support/nearest.ts';
import { errorAt, warningAt } from './diagnostics.ts';
import type { ConfigFile } from './file.ts';
import type { AuthConfig, Config, Diagnostic, ToolConfig } from './types.ts';

/** What `approvals.notify` can give its tool. */
const NOTICE_FIELDS = ['id', 'tool', 'caller', 'summary', 'url'];

type Settings = Pick<Config, 'approvals' | 'auth' | 'roles' | 'tools' | 'mcpServers' | 'builtins'>;

function whyCannotNotify(name: string, tools: readonly ToolConfig[]): string | undefined {
  const tool = tools.find((entry) => entry.name === name);
  if (!tool) {
    const names = tools.map((entry) => entry.name);
    return `there is no declared tool ${JSON.stringify(name)}.${didYouMean(name, names) || ' Declare it under "tools:".'}`;
  }
  if (tool.confirm) return `tool "${name}" needs approval itself, so it cannot announce one; remove its "confirm"`;
  const unfilled = tool.parameters.find((parameter) => parameter.required && !NOTICE_FIELDS.includes(parameter.name));
  if (!unfilled) return undefined;
  return `tool "${name}" needs "${unfilled.name}", but a notification has only ${NOTICE_FIELDS.join(', ')}; give it a default`;
}

function mayBeHeld(role: string, { tokens, jwt, proxy }: AuthConfig): boolean {
  // The issuer or the proxy can then give any role.
  if (jwt?.rolesClaim || proxy?.rolesHeader) return true;
  const given = [...tokens.map(({ roles }) => roles), jwt?.roles, proxy?.roles, ...Object.values(proxy?.users ?? {})];
  return given.flat().includes(role);
}

const asksForApproval = ({ tools, mcpServers = [], builtins }: Settings) =>
  [...tools, ...mcpServers, ...Object.values(builtins)].some((entry) => entry.confirm);

export function whyNobodyAnswersOnWeb({ auth, roles = {} }: Settings): string | undefined {
  if (typeof auth !== 'object') return 'nobody can answer through "web" without authentication; add "auth:"';
  const approving = Object.keys(roles).filter((name) => roles[name]?.approve?.length);
  if (approving.length === 0)
    return 'nobody can answer through "web", because no role has "approve"; under "roles:", give approve: ["*"] to one that only people hold';
  if (approving.some((role) => mayBeHeld(role, auth))) return undefined;
  return `nobody can answer through "web", because nobody holds a role with "approve"; under "auth:", give "${approving[0]}" to a person`;
}

/** Finds the approval settings with which a call would wait for a person who can never answer, or is never told. */
export function checkSupervision({ tree, data }: ConfigFile, config: Settings, diagnostics: Diagnostic[]): void {
  const { via, notify, secondPerson } = config.approvals;
  const at = (key: string) => tree.locate(['spec', 'approvals', key]);

  const notifyFault = notify && whyCannotNotify(notify, config.tools);
  if (notifyFault) diagnostics.push(errorAt(at('notify'), notifyFault));

  // The console adds "web" by itself. Without "auth" it is known to be for looking only.
  const isWebNamed = data.spec?.approvals?.via?.includes('web');
  const isWebExpected = via.includes('web') && typeof config.auth === 'object' && asksForApproval(config);
  const webFault = (isWebNamed || isWebExpected) && whyNobodyAnswersOnWeb(config);
  if (webFault) diagnostics.push(warningAt(isWebNamed ? at('via') : tree.locate(['spec', 'console']), webFault));

  const wantsSecondPerson =
    secondPerson || [...config.tools, ...(config.mcpServers ?? [])].some((entry) => entry.secondPerson);
  if (wantsSecondPerson && !via.includes('web') && !via.includes('cli')) {
    diagnostics.push(errorAt(at('via'), 'a second person can answer only through "web" or "cli"; add one to "via"'));
  }
}
