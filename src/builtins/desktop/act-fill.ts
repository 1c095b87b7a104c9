import { defineTool, type Tool } from '../../catalog/tool.ts';
import { isPassword } from '../../desktop/actions/field-text.ts';
import { comesTrue, labelOf } from '../../desktop/actions/turn.ts';
import type { Desktop } from '../../desktop/index.ts';
import { joinLines, quote } from '../../desktop/view/format.ts';
import { UserError } from '../../support/errors.ts';
import { WrittenNumber } from '../../support/exact-json.ts';
import { type ActCall, actCall } from './act-call.ts';

const MAX_FIELDS = 50;
const MAX_NAME_LENGTH = 500;
/** A form may check its fields on a timer, and only then enable its button. */
const ENABLE_MS = 3000;
const EXAMPLE = '{"ref_5": "Ada", "Country": "Peru", "Subscribe": true}';

function checkedFields(fields: Readonly<Record<string, unknown>>): [name: string, value: string][] {
  const entries = Object.entries(fields);
  if (entries.length === 0 || entries.length > MAX_FIELDS) {
    throw new UserError(`fields has ${entries.length} entries. Give 1 to ${MAX_FIELDS}, as in ${EXAMPLE}.`);
  }
  return entries.map(([name, value]) => {
    if (name.length > MAX_NAME_LENGTH) throw new UserError(`A field's name has at most ${MAX_NAME_LENGTH} characters.`);
    if (typeof value !== 'object' || value instanceof WrittenNumber) return [name, String(value)];
    throw new UserError(`The value of ${quote(name)} is not text, a number, true or false. Write ${EXAMPLE}.`);
  });
}

const isRef = (name: string): boolean => /^ref_\d+$/.test(name);

/** Each is looked up when its turn comes, since one field may bring up the next. */
async function fillAll(
  { view, actions, signal }: ActCall,
  fields: readonly [string, string][],
  windowId: string | undefined,
) {
  const remarks: string[] = [];
  let hasPassword = false;
  for (const [index, [name, value]] of fields.entries()) {
    try {
      const field = await (isRef(name) ? view.resolve(name, signal) : view.fieldMeant({ windowId }, name, signal));
      hasPassword ||= isPassword(field) || value.includes('\t');
      const remark = await actions.fill(field.ref, value, signal);
      if (remark) remarks.push(`${labelOf(field)}: ${remark}`);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const progress = `Filled ${index} of ${fields.length} fields, and stopped at ${quote(name)}.`;
      throw new UserError(joinLines(progress, error.message, ...remarks));
    }
  }
  return { remarks, hasPassword };
}

export const fillTool = (desktop: Desktop): Tool =>
  defineTool({
    name: 'desktop_fill',
    description:
      'Fill several fields in order: replace text, choose options, check boxes. A date is 2027-03-04, an upload a full path.',
    annotations: { destructiveHint: true, openWorldHint: true },
    staysCall: true,
    parameters: {
      fields: { type: 'object', description: `A value for each ref or label: ${EXAMPLE}.`, recorded: 'once disclosed' },
      window: { type: 'string', required: false, maxLength: 500, description: 'Where labels are looked up.' },
      click: {
        type: 'string',
        required: false,
        maxLength: 500,
        description: 'The ref or label of a button to click at the end.',
      },
    },
    run: (args, context) =>
      actCall(desktop, context, async (call) => {
        const fields = checkedFields(args.fields);
        const { windowId } = await call.aim({ window: args.window });
        const { remarks, hasPassword } = await fillAll(call, fields, windowId);
        if (!hasPassword) context.call.disclose('fields');
        const done = joinLines(`Filled ${fields.length} of ${fields.length} fields.`, ...remarks);
        if (!args.click) return done;
        try {
          const { view, actions, signal } = call;
          const button = await (isRef(args.click)
            ? view.resolve(args.click, signal)
            : view.meant({ windowId }, args.click, signal));
          const isEnabled = async () => !(await view.resolve(button.ref, signal)).widget.states.includes('disabled');
          if (button.widget.states.includes('disabled')) await comesTrue(isEnabled, ENABLE_MS, signal);
          const click = () => actions.click({ ref: button.ref }, {}, signal);
          return await call.report(`${done}\nClicked ${labelOf(button)}.`, button.window?.id, click);
        } catch (error) {
          throw error instanceof UserError ? new UserError(`${done} The click failed.\n${error.message}`) : error;
        }
      }),
  });
