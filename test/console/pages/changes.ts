import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { taskIdIn } from '../../helpers/tasks.ts';
import { button, card, scrollsSideways, visit } from '../browser.ts';
import { teamForSuite } from '../rig.ts';

const BEFORE = `server {\n\tlisten 80;\n-- a line like a header\n${' '.repeat(20)}deep <b>${'w'.repeat(120)};\n}\n`;

export function testChanges() {
  describe('changes', () => {
    const team = teamForSuite((folder) => {
      mkdirSync(join(folder, 'site'));
      const root = { path: join(folder, 'site'), check: '! grep broken "$SYSGATE_FILE"', verify: 'true' };
      const plan = { name: 'Clean', description: 'd', command: 'true', preview: 'printf "%s\\n" -a +b', confirm: true };
      return { builtins: { files: { roots: [root], confirm: 'changes' } }, tools: [plan] };
    });

    async function askToEdit(name, replacement) {
      const file = join(team.folder, 'site', name);
      writeFileSync(file, BEFORE);
      const ops = await team.clientOf('ops');
      const edit = { operation: 'replace', file_path: file, old_text: '-- a line like a header', replacement };
      const id = taskIdIn(await ops.call('file_edit', edit));
      return { id, ops, content: () => readFileSync(file, 'utf8'), file };
    }

    const stepsOn = async (page) => (await page.locator('.steps li').allInnerTexts()).join('; ').replace(/\s+/g, ' ');
    const standing = (page, text) => page.locator('.standing').getByText(text, { exact: true }).waitFor();

    test('an approver sees a diff as a diff on a phone, a preview as its lines, and what will be checked', async () => {
      const { id, ops } = await askToEdit('seen.conf', 'gzip on;');
      const planned = taskIdIn(await ops.call('Clean', {}));
      const page = await visit(team, 'lead', 'approvals');
      const request = card(page, id);
      expect(await request.locator('.removed').allInnerTexts()).toEqual(['--- a line like a header']);
      expect(await request.locator('.added').allInnerTexts()).toEqual(['+gzip on;']);
      expect(await request.locator('.diff').innerText()).toContain(`${' '.repeat(21)}deep <b>www`);
      const colourOf = (kind) =>
        request
          .locator(kind)
          .first()
          .evaluate((line) => getComputedStyle(line).backgroundColor);
      expect(new Set(await Promise.all(['.added', '.removed', '.hunk'].map(colourOf))).size).toBe(3);
      expect(await request.locator('.diff').evaluate((box) => box.scrollWidth <= box.clientWidth)).toBe(true);
      expect(await scrollsSideways(page)).toBe(false);
      expect(await request.innerText()).toMatch(/Then check\s+! grep broken.*Then verify\s+true/s);
      expect(await card(page, planned).locator('.lines > :not([class])').allInnerTexts()).toEqual(['-a', '+b']);
    });

    test("a change's page shows each step, and offers Undo to those who may, which is approved in its turn", async () => {
      const { id, content } = await askToEdit('undone.conf', 'gzip on;');
      const page = await visit(team, 'admin', `approvals/${id}`);
      await button(page, 'Approve').click();
      await standing(page, 'made');
      expect(await stepsOn(page)).toMatch(/Save a copy ok.*Check ok.*Verify ok$/);
      expect(content()).toContain('gzip on;');
      expect(await team.page('lead', `activity/${id}`)).not.toContain('Undo this change');
      expect(await team.page('ops', `activity/${id}`)).toContain('Undo this change');

      const onlooker = await visit(team, 'ops', `activity/${id}`);
      await button(page, 'Undo').click();
      await page.locator('.request .removed').getByText('-gzip on;').waitFor();
      expect(content()).toContain('gzip on;');
      await button(page, 'Approve').click();
      await standing(page, 'made');
      expect(content()).toBe(BEFORE);
      await standing(onlooker, 'undone');
      await page.getByRole('link', { name: id, exact: true }).click();
      await standing(page, 'undone');
      expect(await button(page, 'Undo').count()).toBe(0);
      await page.goto(`${team.origin}/console/activity?show=changes`);
      expect(await page.getByRole('table').innerText()).toMatch(/UndoChange\s+made.*file_edit\s+undone/s);
    });

    test('a change that fails its check says so, and an undo over a later edit is refused in words', async () => {
      const failing = await askToEdit('failing.conf', 'broken');
      const page = await visit(team, 'admin', `approvals/${failing.id}`);
      await button(page, 'Approve').click();
      await standing(page, 'put back');
      expect(await stepsOn(page)).toMatch(/Check failed.*broken.*Putting back: restore the copy ok/);
      expect([failing.content(), await button(page, 'Undo').count()]).toEqual([BEFORE, 0]);

      const { id, ops, file, content } = await askToEdit('edited.conf', 'gzip on;');
      await team.api('lead', `approvals/${id}/approve`, {});
      await ops.end(id);
      writeFileSync(file, 'by hand\n');
      await page.goto(`${team.origin}/console/activity/${id}`);
      await button(page, 'Undo').click();
      await page
        .getByRole('alert')
        .getByText(/changed/)
        .waitFor();
      expect(content()).toBe('by hand\n');
    });
  });
}
