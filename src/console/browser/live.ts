// The console's one script. Pages and forms work without it; it keeps them up to date. The server draws everything: a
// live page is fetched again, and merged into the one that is shown.
import { all } from './dom.ts';
import { keepDrafts, restoreDrafts } from './drafts.ts';
import { merge } from './merge.ts';
import { holdBriefly, steadily } from './steady.ts';

const REFRESH_MS = 2000;
const TIMEOUT_MS = 10_000;
const WIDE = '(min-width: 48rem)';

const content = document.getElementById('content');

async function fetchPage(url: string | URL): Promise<{ page: Document; status: number }> {
  const response = await fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT_MS) });
  // A proxy whose session has ended redirects to its login.
  const status = response.type === 'opaqueredirect' ? 401 : response.status;
  return { page: new DOMParser().parseFromString(await response.text(), 'text/html'), status };
}

/** The server is told which calls are shown, and says what became of them even when they have left its list. */
async function refresh(url: URL): Promise<void> {
  const followed = all('[data-follow]').map(({ dataset }) => dataset.follow);
  url.searchParams.set('follow', followed.join());
  const answer = await fetchPage(url).catch(() => undefined);
  const isCurrent = answer?.status === 200;
  steadily(() => {
    for (const region of isCurrent ? all('#menu, #content') : []) {
      const fresh = answer?.page.getElementById(region.id);
      if (fresh) merge(region, fresh);
    }
    const fault = isCurrent ? '' : answer?.page.querySelector('#content [role=alert]')?.textContent;
    for (const cause of all('#offline span')) cause.textContent = fault ?? 'The server does not answer.';
    document.getElementById('offline')?.toggleAttribute('hidden', isCurrent || answer?.status === 401);
    document.getElementById('signed-out')?.toggleAttribute('hidden', answer?.status !== 401);
    tick();
  });
  restoreDrafts();
  if (content?.dataset.live) setTimeout(refresh, REFRESH_MS, url);
}

/** Counted from when each timer was first seen, since this device's clock may differ from the server's. */
const deadlines = new WeakMap<Element, number>();

function tick(): void {
  for (const timer of all('[data-seconds-left]')) {
    const deadline = deadlines.get(timer) ?? Date.now() + Number(timer.dataset.secondsLeft) * 1000;
    deadlines.set(timer, deadline);
    const seconds = Math.max(0, Math.round((deadline - Date.now()) / 1000));
    const minutes = Math.floor(seconds / 60);
    const short = `${minutes}:${String(seconds % 60).padStart(2, '0')}`;
    timer.textContent = `${minutes < 60 ? short : `${Math.floor(minutes / 60)} h ${minutes % 60} min`} left`;
    timer.dataset.state = seconds > 60 ? 'pending' : 'error';
  }
  const waiting = document.querySelector('#menu-approvals .count')?.textContent;
  document.title = document.title.replace(/^(\(\d+\) )?/, waiting ? `(${waiting}) ` : '');
}

async function load(place: HTMLElement): Promise<void> {
  const answer = await fetchPage(place.dataset.load ?? '').catch(() => undefined);
  steadily(() => {
    if (answer?.status === 200) place.replaceChildren(...answer.page.body.childNodes);
    else place.textContent = 'This could not be loaded. Reload the page to try again.';
  });
}

if (content?.dataset.live) setTimeout(refresh, REFRESH_MS, new URL(content.dataset.live, location.href));
for (const place of all('[data-load]')) void load(place);
if (matchMedia(WIDE).matches) for (const filters of all('details.filters')) filters.setAttribute('open', '');
for (const output of all('[data-growing]')) output.scrollTop = output.scrollHeight;
// The second tap of two lands on the page that the first one led to.
for (const button of all('article [method=post] button')) holdBriefly(button);
keepDrafts();
tick();
setInterval(tick, 1000);
