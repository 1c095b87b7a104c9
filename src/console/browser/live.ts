// The console's one script. Pages and forms work without it; it keeps them up to date. The server draws everything:
// a page with `data-refresh` is fetched again, and the children of each `data-live` element are matched by their IDs.

const REFRESH_MS = 2000;
const TIMEOUT_MS = 10_000;
const WIDE = '(min-width: 48rem)';

const all = (selector: string, within: ParentNode = document) => [...within.querySelectorAll<HTMLElement>(selector)];

async function fetchPage(url: string): Promise<{ page: Document; status: number }> {
  const response = await fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT_MS) });
  // A proxy whose session has ended redirects to its login.
  const status = response.type === 'opaqueredirect' ? 401 : response.status;
  return { page: new DOMParser().parseFromString(await response.text(), 'text/html'), status };
}

/** Keeps the focus, and keeps output at its end unless the reader has scrolled up. */
function replace(old: Element, fresh: Element): void {
  const hadFocus = old.contains(document.activeElement);
  const wasAtEnd = old.scrollTop + old.clientHeight >= old.scrollHeight - 1;
  const { scrollTop } = old;
  old.replaceWith(fresh);
  fresh.scrollTop = wasAtEnd ? fresh.scrollHeight : scrollTop;
  if (hadFocus) (all('a, button', fresh)[0] ?? (fresh as HTMLElement)).focus({ preventScroll: true });
}

/** A request for approval keeps its place, so that another one never slides under a finger that is about to press. */
function retire(old: Element): void {
  if (!old.hasAttribute('data-steady')) old.remove();
  else {
    old.classList.add('gone');
    for (const control of all('button, input', old)) control.setAttribute('disabled', '');
  }
}

function update(region: Element, fresh: Element): void {
  const gone = new Map([...region.children].map((child) => [child.id, child]));
  let previous: Element | undefined;
  for (const child of [...fresh.children]) {
    const old = gone.get(child.id);
    gone.delete(child.id);
    if (!old) {
      if (child.hasAttribute('data-steady') || child.id === 'none') region.append(child);
      else if (previous) previous.after(child);
      else region.prepend(child);
      showEndOfOutput(child);
    } else if (old.hasAttribute('data-live')) update(old, child);
    else if (!old.hasAttribute('data-steady') && !old.isEqualNode(child)) replace(old, child);
    previous = region.contains(child) ? child : old;
  }
  gone.forEach(retire);
}

function showEndOfOutput(within: Element): void {
  for (const output of all('[data-live] > .output')) {
    if (within.contains(output)) output.scrollTop = output.scrollHeight;
  }
}

async function refresh(): Promise<void> {
  const answer = await fetchPage(location.href).catch(() => undefined);
  if (answer?.status === 401) return location.reload();
  for (const region of all('nav[data-live], [data-refresh]')) {
    const fresh = answer?.page.getElementById(region.id);
    if (fresh) update(region, fresh);
  }
  document.getElementById('offline')?.toggleAttribute('hidden', Boolean(answer?.page.getElementById('menu')));
  tick();
  setTimeout(refresh, REFRESH_MS);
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
  if (answer?.status === 200) place.replaceChildren(...answer.page.body.childNodes);
  else place.textContent = 'This could not be loaded. Reload the page to try again.';
}

for (const place of all('[data-load]')) void load(place);
if (matchMedia(WIDE).matches) for (const filters of all('details.filters')) filters.setAttribute('open', '');
if (document.querySelector('[data-refresh]')) setTimeout(refresh, REFRESH_MS);
showEndOfOutput(document.body);
tick();
setInterval(tick, 1000);
