import { expect, onTestFinished, test } from 'vitest';
import { describeNeeding } from '../../helpers/suites.ts';
import { programs } from '../../rigs/proxy.ts';
import { button, card, launchFirefox, signIn } from '../browser.ts';
import { tokenOf } from '../rig.ts';

/** Firefox cannot be told which media features to pretend. */
const AS_IT_IS = { colorScheme: null, reducedMotion: null, forcedColors: null, contrast: null };

export function testFirefox(team) {
  describeNeeding('in Firefox', programs('firefox-esr'), () => {
    test('a request that closes moves nothing and takes no keys, and the next is approved and followed', async () => {
      const firefox = await launchFirefox();
      onTestFinished(() => firefox.close());
      const page = await firefox.newPage(AS_IT_IS);
      await page.goto(`${team.origin}/console/approvals`);
      await signIn(page, tokenOf('lead'));
      const ops = await team.clientOf('ops');
      const [first, second] = [await ops.ask('firefox-1'), await ops.ask('firefox-2')];
      const approve = button(card(page, second), 'Approve');
      await approve.hover();
      await card(page, first)
        .getByRole('textbox')
        .evaluate((field) => field.focus({ preventScroll: true }));
      const { y } = await approve.boundingBox();
      await team.api('admin', `approvals/${first}/deny`, { reason: 'A long story. '.repeat(40) });
      await card(page, first).getByText('Denied by token:admin').waitFor();
      expect((await approve.boundingBox()).y).toBeCloseTo(y, 0);
      for (const key of ['Tab', 'Enter']) await page.keyboard.press(key);

      await approve.click();
      await page.getByText(/^Approved by token:lead at/).waitFor();
      await page.locator('#output').getByText('firefox-2').waitFor();
      expect(team.runs().filter((word) => word.startsWith('firefox'))).toEqual(['firefox-2']);
    }, 120_000);
  });
}
