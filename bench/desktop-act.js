import assert from 'node:assert/strict';

/** A function that calls a desktop tool, named without its prefix, and gives its text. The call must succeed. */
export const actThrough = (client) => async (tool, args) => {
  const { content, isError } = await client.callTool({ name: `desktop_${tool}`, arguments: args });
  assert(!isError, content[0].text);
  return content[0].text;
};
