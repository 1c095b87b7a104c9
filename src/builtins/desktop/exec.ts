import { defineTool, type Tool } from '../../catalog/tool.ts';
import type { Scripts } from './script/scripts.ts';

const DESCRIPTION = `Run JavaScript that operates the desktop: several steps in one call. Await each step; console.log prints. Variables last between calls.
desktop: apps(), launch(app), windows(), window(titleOrId), capture([x,y,w,h]) for display(image).
desktop and a window: observe({screenshot,max_elements,diff}), find({name,role,text}), element(ref), wait_for({name,role,text,checked,timeout}), move(x,y), click(x,y,{button,count}), drag([[x,y],...],{duration}), scroll("down",{steps,x,y}), press_key("Ctrl+a"), type_text(text).
A window also: info(), focus(), configure({x,y,width,height}), close(). An element: click(action), set_value(value), select_text(text).
Observe before you use coordinates. Example: const w = await desktop.window("Calculator"); await w.find({name: "7"}).click()`;

export function execTools(scripts: Scripts): Tool[] {
  const exec = defineTool({
    name: 'desktop_exec',
    description: DESCRIPTION,
    annotations: { destructiveHint: true },
    parameters: {
      code: { type: 'string', description: 'The script.' },
      timeout: { type: 'number', default: 30, min: 1, max: 60, description: 'Seconds.' },
    },
    run({ code, timeout }, { caller, signal, call }) {
      // Should the call become a task, its screenshots stay off the disk.
      call.keepResultSecret();
      return scripts.run(caller.name, code, timeout, signal);
    },
  });

  const cancel = defineTool({
    name: 'desktop_cancel',
    description: 'Stop your running desktop_exec script, even an endless loop. Its variables are lost.',
    parameters: {},
    run: async (_, { caller }) =>
      (await scripts.cancel(caller.name)) ? 'The script was stopped.' : 'No script is running.',
  });

  const reset = defineTool({
    name: 'desktop_reset',
    description: "Discard your desktop_exec scripts' variables. Applications stay open.",
    parameters: {},
    async run(_, { caller }) {
      await scripts.reset(caller.name);
      return 'The variables are gone.';
    },
  });

  return [exec, cancel, reset];
}
