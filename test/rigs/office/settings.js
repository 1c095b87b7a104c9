// What a user would have set after each application's first start: no welcome pages, tips, updates or telemetry.
// Nothing here turns accessibility on.

const FIREFOX = {
  'browser.aboutwelcome.enabled': false,
  'browser.preonboarding.enabled': false,
  'browser.shell.checkDefaultBrowser': false,
  'browser.startup.homepage_override.mstone': 'ignore',
  'browser.startup.page': 0,
  'browser.newtabpage.enabled': false,
  'browser.translations.enable': false,
  'termsofuse.bypassNotification': true,
  'datareporting.policy.dataSubmissionEnabled': false,
  'toolkit.telemetry.enabled': false,
  'app.update.enabled': false,
  'signon.rememberSignons': false,
  'network.manage-offline-status': false,
  'network.captive-portal-service.enabled': false,
};

/** A local account with an address, which is enough to write a message. */
const THUNDERBIRD = {
  'mail.accountmanager.accounts': 'account1',
  'mail.accountmanager.defaultaccount': 'account1',
  'mail.accountmanager.localfoldersserver': 'server1',
  'mail.account.account1.server': 'server1',
  'mail.account.account1.identities': 'id1',
  'mail.server.server1.type': 'none',
  'mail.server.server1.hostname': 'Local Folders',
  'mail.server.server1.userName': 'nobody',
  'mail.identity.id1.useremail': 'ops@example.org',
  'mail.identity.id1.valid': true,
  'mail.shell.checkDefaultClient': false,
  'mailnews.start_page.enabled': false,
  'termsofuse.bypassNotification': true,
  'datareporting.policy.dataSubmissionEnabled': false,
};

const userPreferences = (values) =>
  Object.entries(values)
    .map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`)
    .join('');

const LIBREOFFICE = [
  ['Office.Common/Misc', 'ShowTipOfTheDay', false],
  ['Office.Common/Misc', 'FirstRun', false],
  ['Setup/Product', 'ooSetupLastVersion', '99.9'],
];

const launcher = (name, exec) => `[Desktop Entry]\nType=Application\nName=${name}\nExec=${exec}\n`;

const libreOfficeItem = ([path, name, value]) =>
  `<item oor:path="/org.openoffice.${path}"><prop oor:name="${name}" oor:op="fuse"><value>${value}</value></prop></item>`;

/** By their paths in `home`. */
export const settingsFiles = (home) => ({
  hosts: '127.0.0.1 localhost github.com\n',
  'firefox-policies/policies.json': JSON.stringify({
    policies: { Certificates: { Install: [`${home}/authority.pem`] } },
  }),
  'firefox-profile/user.js': userPreferences(FIREFOX),
  'thunderbird-profile/user.js': userPreferences(THUNDERBIRD),
  '.local/share/applications/thunderbird.desktop': launcher(
    'Thunderbird',
    `thunderbird --profile ${home}/thunderbird-profile`,
  ),
  '.local/share/applications/plain.desktop': launcher('Plain Message', 'env NO_AT_BRIDGE=1 zenity --info'),
  '.local/share/applications/firefox-esr.desktop': launcher(
    'Firefox ESR',
    `firefox-esr --profile ${home}/firefox-profile %u`,
  ),
  // Chromium's sandbox refuses to run as root. --test-type drops the bar that warns of that.
  '.local/share/applications/chromium.desktop': launcher(
    'Chromium Web Browser',
    'chromium --no-sandbox --test-type --no-first-run --disable-gpu --password-store=basic http://localhost/editor',
  ),
  '.config/libreoffice/4/user/registrymodifications.xcu': `<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">${LIBREOFFICE.map(libreOfficeItem).join('')}</oor:items>`,
});
