import type { Address } from './types.ts';

/** `Reply` is the type of the values that `returns` describes. */
export interface Method<Reply> {
  readonly interface: string;
  readonly member: string;
  readonly signature: string;
  readonly returns: string;
  readonly reply?: Reply;
}

export type Reference = [bus: string, path: string];

export type CacheItem = [
  self: Reference,
  application: Reference,
  parent: Reference,
  index: number,
  childCount: number,
  interfaces: string[],
  name: string,
  role: number,
  description: string,
  states: number[],
];

export const ATSPI = 'org.a11y.atspi.';
export const ROOT_PATH = '/org/a11y/atspi/accessible/root';
export const CACHE_PATH = '/org/a11y/atspi/cache';
export const DAEMON: Address = { bus: 'org.freedesktop.DBus', path: '/org/freedesktop/DBus' };
export const LAUNCHER: Address = { bus: 'org.a11y.Bus', path: '/org/a11y/bus' };
export const REGISTRY: Address = { bus: `${ATSPI}Registry`, path: '/org/a11y/atspi/registry' };
export const DESKTOP: Address = { bus: REGISTRY.bus, path: ROOT_PATH };

export const SCREEN_COORDINATES = 0;
export const WINDOW_COORDINATES = 1;
/** For GetStringAtOffset. */
export const LINE = 3;

export const addressOf = ([bus, path]: Reference): Address => ({ bus, path });
export const isObject = ([bus, path]: Reference): boolean => bus !== '' && path !== '/org/a11y/atspi/null';
export const keyOf = ({ bus, path, sheet, place }: Address): string =>
  sheet && place ? `${bus}${sheet}/${place.row}/${place.column}` : bus + path;

function method<Reply>(name: string, signature: string, returns: string): Method<Reply> {
  const dot = name.lastIndexOf('.');
  return { interface: name.slice(0, dot), member: name.slice(dot + 1), signature, returns };
}

const atspi = <Reply>(name: string, signature: string, returns: string) =>
  method<Reply>(ATSPI + name, signature, returns);
const command = (name: string, signature: string) => atspi<[boolean]>(name, signature, 'b');

export const GetAddress = method<[string]>('org.a11y.Bus.GetAddress', '', 's');
export const AddMatch = method<[]>('org.freedesktop.DBus.AddMatch', 's', '');
export const GetProcessId = method<[number]>('org.freedesktop.DBus.GetConnectionUnixProcessID', 's', 'u');
export const GetProperty = method<[unknown]>('org.freedesktop.DBus.Properties.Get', 'ss', 'v');
export const GetAll = method<[[string, unknown][]]>('org.freedesktop.DBus.Properties.GetAll', 's', 'a{sv}');
export const SetProperty = method<[]>('org.freedesktop.DBus.Properties.Set', 'ssv', '');
export const RegisterEvent = atspi<[]>('Registry.RegisterEvent', 's', '');
export const GetOwnAddress = atspi<[string]>('Application.GetApplicationBusAddress', '', 's');
export const GetItems = atspi<[CacheItem[]]>('Cache.GetItems', '', 'a((so)(so)(so)iiassusau)');
export const GetRole = atspi<[number]>('Accessible.GetRole', '', 'u');
export const GetState = atspi<[number[]]>('Accessible.GetState', '', 'au');
export const GetInterfaces = atspi<[string[]]>('Accessible.GetInterfaces', '', 'as');
export const GetChildren = atspi<[Reference[]]>('Accessible.GetChildren', '', 'a(so)');
export const GetChildAtIndex = atspi<[Reference]>('Accessible.GetChildAtIndex', 'i', '(so)');
export const GetIndexInParent = atspi<[number]>('Accessible.GetIndexInParent', '', 'i');
export const GetRelationSet = atspi<[[number, Reference[]][]]>('Accessible.GetRelationSet', '', 'a(ua(so))');
export const GetAttributes = atspi<[[string, string][]]>('Accessible.GetAttributes', '', 'a{ss}');
export const Contains = command('Component.Contains', 'iiu');
export const GetExtents = atspi<[[number, number, number, number]]>('Component.GetExtents', 'u', '(iiii)');
export const GetAccessibleAtPoint = atspi<[Reference]>('Component.GetAccessibleAtPoint', 'iiu', '(so)');
export const GrabFocus = command('Component.GrabFocus', '');
export const ScrollTo = command('Component.ScrollTo', 'u');
export const GetActions = atspi<[[string, string, string][]]>('Action.GetActions', '', 'a(sss)');
export const GetActionName = atspi<[string]>('Action.GetName', 'i', 's');
export const DoAction = command('Action.DoAction', 'i');
export const SelectChild = command('Selection.SelectChild', 'i');
export const GetSelectedChild = atspi<[Reference]>('Selection.GetSelectedChild', 'i', '(so)');
export const GetAccessibleAt = atspi<[Reference]>('Table.GetAccessibleAt', 'ii', '(so)');
export const GetText = atspi<[string]>('Text.GetText', 'ii', 's');
export const GetStringAtOffset = atspi<[string, number, number]>('Text.GetStringAtOffset', 'iu', 'sii');
export const GetNSelections = atspi<[number]>('Text.GetNSelections', '', 'i');
export const GetSelection = atspi<[number, number]>('Text.GetSelection', 'i', 'ii');
export const AddSelection = command('Text.AddSelection', 'ii');
export const SetSelection = command('Text.SetSelection', 'iii');
export const SetCaretOffset = command('Text.SetCaretOffset', 'i');
export const SetTextContents = command('EditableText.SetTextContents', 's');
export const InsertText = command('EditableText.InsertText', 'isi');
export const DeleteText = command('EditableText.DeleteText', 'ii');
