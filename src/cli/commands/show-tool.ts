import { SEARCH } from '../../builtins/search/tools.ts';
import { NotFoundError } from '../../support/errors.ts';
import { didYouMean } from '../../support/nearest.ts';
import { withConnection } from '../connection/open.ts';
import type { ListedTool } from '../connection/types.ts';
import type { Flags } from '../flags.ts';
import { print, printable, printJson, printTable } from '../output.ts';
import { type Property, propertiesOf } from '../tool-arguments.ts';

function valueHint(property: Property): string {
  if (property.type === 'array') return `${valueHint(property.items ?? {})}...`;
  return property.type === 'boolean' ? '' : ` <${property.enum?.join('|') ?? property.type ?? 'value'}>`;
}

function describe({ name, description = '', inputSchema, annotations }: ListedTool): void {
  const nature = annotations?.readOnlyHint ? ' (read-only)' : annotations?.destructiveHint ? ' (destructive)' : '';
  print(printable(`${name}${nature}\n${description.trim()}\n`));
  const properties = [...propertiesOf(inputSchema)];
  const required = Array.isArray(inputSchema.required) ? inputSchema.required : [];
  print(properties.length > 0 ? 'Parameters:' : 'No parameters.');
  printTable(
    properties.map(([key, property]) => [
      `  --${key}${valueHint(property)}`,
      `${required.includes(key) ? 'Required.' : ''} ${property.description ?? ''}`,
    ]),
  );
}

export function showTool(flags: Flags, name: string): Promise<void> {
  return withConnection(flags, async (connection) => {
    const tools = new Map((await connection.listTools()).map((tool) => [tool.name, tool]));
    const tool = tools.get(name);
    if (!tool) {
      if (tools.has(SEARCH)) {
        const advice = `With tool search on, "sysgate tool ${SEARCH} --query NAME" describes a tool.`;
        throw new NotFoundError(printable(`No tool "${name}" is listed. ${advice}`));
      }
      const hint = didYouMean(name, tools.keys()) || ' "sysgate list-tools" names them all.';
      throw new NotFoundError(printable(`There is no tool "${name}".${hint}`));
    }
    if (flags.json) printJson(tool);
    else describe(tool);
  });
}
