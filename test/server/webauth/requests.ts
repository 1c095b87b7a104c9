export const TRANSPORTS = ['http-2026', 'http-2025', 'sse'];

export const INITIALIZE = {
  headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
  body: JSON.stringify({
    jsonrpc: '2.0',
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
  }),
};

export async function initialize(url, headers = {}, padding = '') {
  const response = await fetch(url, {
    method: 'POST',
    headers: { ...INITIALIZE.headers, ...headers },
    body: INITIALIZE.body + padding,
  });
  return { status: response.status, headers: response.headers, text: await response.text() };
}

export async function callText(client, name, args = {}, options = {}) {
  const result = await client.callTool({ name, arguments: args }, options);
  return result.content[0].text;
}

/** A tool that answers only once the file `flag` exists. */
export const WAITING_TOOL = {
  name: 'get_release',
  description: 'Wait for a file.',
  command: 'until [ -e {{flag}} ]; do sleep 0.05; done; echo released',
  parameters: ['flag'],
  timeoutSeconds: 200,
};
