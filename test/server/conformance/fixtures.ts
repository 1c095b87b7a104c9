import { setTimeout as delay } from 'node:timers/promises';
import { defineTool } from '../../../src/catalog/tool.ts';

const text = (words) => ({ type: 'text', text: words });
const image = {
  type: 'image',
  mimeType: 'image/png',
  data: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==',
};
const embedded = (uri, words) => ({ type: 'resource', resource: { uri, mimeType: 'text/plain', text: words } });
const string = { type: 'string' };

const form = (message, properties, required = Object.keys(properties)) => ({
  method: 'elicitation/create',
  params: { message, requestedSchema: { type: 'object', properties, required } },
});
const sample = (words) => ({
  method: 'sampling/createMessage',
  params: { messages: [{ role: 'user', content: text(words) }], maxTokens: 100 },
});
const roots = { method: 'roots/list', params: {} };
const userName = form('What is your name?', { name: string });
const confirm = form('Please confirm', { ok: { type: 'boolean' } });
const allKinds = { user_name: userName, greeting: sample('Generate a greeting'), client_roots: roots };

const tool = (name, run, parameters = {}) => defineTool({ name, description: `The fixture ${name}.`, parameters, run });
const asking = (name, questions) => tool(name, (_, { client }) => `state-ok ${JSON.stringify(client.ask(questions))}`);

async function inSteps(steps, report) {
  for (const step of steps) {
    report(step);
    await delay(50);
  }
  return 'Done.';
}

const logging = (_, { client }) =>
  inSteps(['Tool execution started', 'Tool processing data', 'Tool execution completed'], client.log);

const options = ['option1', 'option2', 'option3'];
const titled = ['First', 'Second', 'Third'].map((title, index) => ({ const: `value${index + 1}`, title }));
const enums = {
  untitledSingle: { type: 'string', enum: options },
  titledSingle: { type: 'string', oneOf: titled },
  legacyEnum: { type: 'string', enum: ['opt1', 'opt2', 'opt3'], enumNames: ['One', 'Two', 'Three'] },
  untitledMulti: { type: 'array', items: { type: 'string', enum: options } },
  titledMulti: { type: 'array', items: { anyOf: titled } },
};
const defaults = {
  name: { type: 'string', default: 'John Doe' },
  age: { type: 'integer', default: 30 },
  score: { type: 'number', default: 95.5 },
  status: { type: 'string', enum: ['active', 'inactive', 'pending'], default: 'active' },
  verified: { type: 'boolean', default: true },
};

const asyncTool = (...definition) => ({ ...tool(...definition), async: true, concurrency: 20 });
const optional = (type) => ({ type, required: false });

const taskTools = [
  asyncTool('slow_compute', ({ seconds = 0 }, { signal }) => delay(seconds * 1000, 'Computed.', { signal }), {
    seconds: optional('number'),
    label: optional('string'),
  }),
  asyncTool('protocol_error_job', () => Promise.reject(new Error('A deliberate bug.'))),
  asyncTool('confirm_delete', (_, { client }) => JSON.stringify(client.ask({ confirm })), {
    filename: optional('string'),
  }),
  asyncTool('multi_input', (_, { client }) => JSON.stringify(client.ask({ confirm, user_name: userName }))),
  tool('test_tool_with_task', async (_, { client, call }) => {
    const { user_name } = client.ask({ user_name: userName });
    await call.becomeTask();
    return `Hello, ${user_name.content.name}!`;
  }),
];

/** The tools that a config cannot say. `reload` replaces the gateway's catalog. */
export const fixtureTools = (reload) => [
  ...taskTools,
  tool('test_embedded_resource', () => ({ content: [embedded('test://embedded-resource', 'Embedded.')] })),
  tool('test_multiple_content_types', () => ({
    content: [text('Multiple content types test:'), image, embedded('test://mixed-content-resource', 'Mixed.')],
  })),
  tool('test_tool_with_progress', (_, context) =>
    inSteps([0, 50, 100], (progress) => context.progress?.({ progress, total: 100 })),
  ),
  tool('test_tool_with_logging', logging),
  tool('test_logging_tool', logging),
  tool('test_trigger_tool_change', reload),
  tool('test_trigger_prompt_change', reload),
  tool('test_sampling', ({ prompt }, { client }) => JSON.stringify(client.ask({ reply: sample(prompt) })), {
    prompt: string,
  }),
  tool(
    'test_elicitation',
    ({ message }, { client }) =>
      JSON.stringify(client.ask({ user: form(message, { username: string, email: string }) })),
    { message: string },
  ),
  asking('test_elicitation_sep1034_defaults', { profile: form('Check the defaults.', defaults, []) }),
  asking('test_elicitation_sep1330_enums', { choices: form('Choose.', enums, []) }),
  asking('test_missing_capability', { reply: sample('Hello') }),
  asking('test_streaming_elicitation', { confirm }),
  asking('test_input_required_result_elicitation', { user_name: userName }),
  asking('test_input_required_result_sampling', { capital_question: sample('What is the capital of France?') }),
  asking('test_input_required_result_list_roots', { client_roots: roots }),
  asking('test_input_required_result_request_state', { confirm }),
  asking('test_input_required_result_tampered_state', { confirm }),
  asking('test_input_required_result_multiple_inputs', allKinds),
  tool('test_input_required_result_multi_round', (_, { client }) => {
    const { step1 } = client.ask({ step1: userName });
    const { step2 } = client.ask({ step2: form('What is your favorite color?', { color: string }) });
    return `${step1.content.name} likes ${step2.content.color}.`;
  }),
  tool('test_input_required_result_capabilities', (_, { client }) => {
    const supported = Object.entries(allKinds).filter(([, question]) => client.supports(question.method));
    return JSON.stringify(client.ask(Object.fromEntries(supported)));
  }),
];

const prompt = (name, contents, parameters = {}) => ({
  name,
  description: `The fixture ${name}.`,
  parameters,
  render: (args, context) => contents(args, context).map((content) => ({ role: 'user', content })),
});

export const fixturePrompts = [
  prompt('test_prompt_with_image', () => [image, text('Please analyze the image above.')]),
  prompt(
    'test_prompt_with_embedded_resource',
    ({ resourceUri }) => [embedded(resourceUri, 'Embedded.'), text('Please process the embedded resource above.')],
    { resourceUri: string },
  ),
  prompt('test_input_required_result_prompt', (_, { client }) => [
    text(client.ask({ user_context: form('What context?', { context: string }) }).user_context.content.context),
  ]),
];
