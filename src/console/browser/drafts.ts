// What is typed into a field with `data-draft` outlasts a reload and a new sign-in, in this tab.
import { all } from './dom.ts';

const FIELDS = 'input[data-draft]';

export function restoreDrafts(): void {
  for (const field of all(FIELDS) as HTMLInputElement[]) field.value ||= sessionStorage.getItem(field.id) ?? '';
}

export function keepDrafts(): void {
  restoreDrafts();
  addEventListener('input', ({ target }) => {
    if (target instanceof HTMLInputElement && target.matches(FIELDS)) sessionStorage.setItem(target.id, target.value);
  });
  document.querySelector('.visitor form')?.addEventListener('submit', () => sessionStorage.clear());
}
