import type { Arguments } from '../catalog/parameter.ts';
import type { Tool } from '../catalog/tool.ts';
import type { ToolConfig } from '../config/types.ts';
import type { Fleet } from '../hosts/fleet.ts';

/** Many programs take "Production " for "production", so that must ask too. */
const loosely = (value: unknown) => String(value).trim().toLowerCase();

/** Makes a tool ask only when any one of the named arguments has one of its listed values. */
export function withConfirmWhen(tool: Tool, { confirmWhen }: ToolConfig, fleet: Fleet | undefined): Tool {
  if (!confirmWhen) return tool;
  const conditions = Object.entries(confirmWhen).map(([name, values = []]): ((args: Arguments) => boolean) => {
    const { hostsOf } = tool;
    if (name === 'host' && hostsOf) {
      const guarded = new Set(fleet?.namesOf(values.map(String)));
      return (args) => hostsOf(args).some((host) => guarded.has(host));
    }
    const { type, items, split } = tool.parameters[name] ?? {};
    const isNumber = ['integer', 'number'].includes(String(items ?? type));
    const plainly = (value: unknown) => (isNumber ? Number(value) : loosely(value));
    const guarded = new Set(values.map(plainly));
    return ({ [name]: given = [] }) => {
      const words = split ? String(given).split(/\s+/) : [];
      return [given, words].flat().some((value) => guarded.has(plainly(value)));
    };
  });
  return { ...tool, confirmWhen: (args) => conditions.some((isMet) => isMet(args)) };
}
