import { expect, test } from 'vitest';
import { describeNeeding } from '../../helpers/suites.ts';
import { programs } from '../../rigs/proxy.ts';
import { KEYS, openFirefox } from '../firefox.ts';
import { tokenOf } from '../rig.ts';

export function testFirefox(team) {
  describeNeeding('in Firefox', programs('firefox-esr'), () => {
    test('a request that closes moves nothing and takes no keys, and the next is approved and followed', async () => {
      const tab = await openFirefox();
      const ops = await team.clientOf('ops');
      const [first, second] = [await ops.ask('firefox-1'), await ops.ask('firefox-2')];
      await tab.goTo(`${team.origin}/console/approvals`);
      await tab.on('[name=token]', (field) => field.focus());
      await tab.type(tokenOf('lead') + KEYS.enter);
      await tab.textOf(`#call-${second} [role=timer]`).toMatch(/^\d:\d\d left/);

      const approve = `#call-${second} .primary`;
      const place = () => tab.on(approve, (button) => button.getBoundingClientRect().y);
      await tab.pointAt(approve);
      await tab.on(`#reason-${first}`, (field) => field.focus({ preventScroll: true }));
      const before = await place();
      await team.api('admin', `approvals/${first}/deny`, { reason: 'A long story. '.repeat(40) });
      await tab.textOf(`#call-${first}`).toContain('Denied by token:admin');
      expect(await place()).toBeCloseTo(before, 0);
      await tab.type(KEYS.tab + KEYS.enter);

      await expect.poll(() => tab.on(approve, (button) => button.getAnimations().length)).toBe(0);
      await tab.click();
      await tab.textOf('article').toMatch(/completed.*Approved by token:lead at.*Output\s*firefox-2/is);
      expect(team.runs().filter((word) => word.startsWith('firefox'))).toEqual(['firefox-2']);
    }, 180_000);
  });
}
