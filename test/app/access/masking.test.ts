import { expect, test } from 'vitest';
import { toolWith } from '../../helpers/gateway.ts';

test('each word of a secret that is split is masked', async () => {
  const call = await toolWith({
    command: "printf '<%s>' {{key}}",
    parameters: [{ name: 'key', secret: true, split: true }],
  });
  expect((await call({ key: ' correct  horse\tbattery\nstaple' })).text).toBe('<[secret]>'.repeat(4));
});
