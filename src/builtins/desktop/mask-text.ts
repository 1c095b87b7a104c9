import type { Tool } from '../../catalog/tool.ts';

/** The arguments that carry text for an application. */
const TEXT_ARGUMENTS: Readonly<Record<string, string>> = {
  desktop_type: 'text',
  desktop_clipboard: 'text',
  desktop_fill: 'fields',
  desktop_exec: 'code',
};

/** For `maskText`: the tool with its text, and its result, which may repeat that text, kept off the disk. */
export function withTextMasked(tool: Tool): Tool {
  const name = TEXT_ARGUMENTS[tool.name];
  const parameter = name && tool.parameters[name];
  if (!name || !parameter) return tool;
  return {
    ...tool,
    parameters: { ...tool.parameters, [name]: { ...parameter, recorded: 'never' } },
    run(args, context) {
      context.call.keepResultSecret();
      return tool.run(args, context);
    },
  };
}
