import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { beforeAll, expect, onTestFinished } from 'vitest';
import { tokenOf } from './rig.ts';

const PHONE = { width: 390, height: 844 };
export const DESKTOP = { width: 1280, height: 800 };

/** Chromium from PATH. It finds *.example.test on loopback, and no other name at all. */
export const launchBrowser = () =>
  chromium.launch({
    executablePath: execFileSync('bash', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: [
      ...['--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync'],
      ...['--disable-background-networking', '--disable-component-update'],
      '--host-resolver-rules=MAP *.example.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });

let browser;

/** The one Chromium of a suite, which `openPage` uses. */
export function browserForSuite() {
  beforeAll(async () => {
    browser = await launchBrowser();
    return () => browser.close();
  });
}

/** Makes live pages ask every 200 ms, so that tests wait less. */
function refreshSooner() {
  const { setTimeout } = window;
  window.setTimeout = (work, ms, ...rest) => setTimeout(work, ms === 2000 ? 200 : ms, ...rest);
}

/** A page in a new profile. The test fails if a script throws, or the content policy has to block something of ours. */
export async function openPage(options = {}) {
  const context = await browser.newContext({ ignoreHTTPSErrors: true, viewport: PHONE, ...options });
  await context.addInitScript(refreshSooner);
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return page;
}

export async function signIn(page, token) {
  await page.getByLabel('Token').fill(token);
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Sign out' }).waitFor();
  await page.waitForLoadState();
}

/** A page of the console, on which one of the team has signed in. */
export async function visit({ origin }, name, path, options = {}) {
  const page = await openPage(options);
  await page.goto(`${origin}/console/${path}`);
  await signIn(page, tokenOf(name));
  return page;
}

/** A button by the start of its name, which goes on with its call. */
export const button = (within, name) => within.getByRole('button', { name: new RegExp(`^${name}\\b`) });

export const card = (page, id) => page.locator(`#call-${id}`);

export const scrollsSideways = (page) => page.evaluate(() => document.documentElement.scrollWidth > window.innerWidth);
