import { expect, onTestFinished, test, vi } from 'vitest';
import { Desktop } from '../../src/desktop/index.ts';
import { tempFolder } from '../helpers/files.ts';

const { signal } = new AbortController();

test("the driver follows a new login, and stays put when the user's manager says nothing", async () => {
  vi.stubEnv('XDG_RUNTIME_DIR', tempFolder({ 'systemd/private': '' }));
  for (const name of ['DISPLAY', 'WAYLAND_DISPLAY', 'XAUTHORITY']) vi.stubEnv(name, '');
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  let variables = '';
  const desktop = new Desktop({
    async run(_, { stdout }) {
      stdout(Buffer.from(variables));
      return { kind: 'exited', code: 0 };
    },
  });
  onTestFinished(() => desktop.close());
  function connectLater(now) {
    variables = now;
    vi.advanceTimersByTime(5000);
    return desktop.connect(signal);
  }

  await expect(connectLater('')).rejects.toThrow('There is no desktop');
  const first = await connectLater('DISPLAY=first\nXAUTHORITY=/one');
  expect(await connectLater('DISPLAY=first\nXAUTHORITY=/one')).toBe(first);
  expect(await connectLater('')).toBe(first);
  expect((await connectLater('DISPLAY=first\nXAUTHORITY=/two')).env.XAUTHORITY).toBe('/two');
  await expect(first.screen.windows(signal)).rejects.toThrow('shutting down');
  expect((await connectLater('WAYLAND_DISPLAY=second')).screen.kind).toBe('wayland');
});
