export const LONG_PARAGRAPH = Array.from({ length: 40 }, (_, index) => `Sentence ${index} goes on a while.`).join(' ');

export const SECTIONS = 150;
export const sectionText = (number) => `Section ${number} says ${'much the same as the others, '.repeat(5)}and ends.`;

export const LOG = Array.from({ length: 6000 }, (_, index) => `Line ${index + 1} of a long log`).join('\n');

const sections = Array.from({ length: SECTIONS }, (_, index) => `<p>${sectionText(index + 1)}</p>`).join('');

const ARTICLE = `<h1>Field notes</h1>
<p>Read the <a href="/guide">setup guide</a> before you <b>start</b> work.</p>
<p>${LONG_PARAGRAPH}</p>
<ul><li>First point</li><li>Second point</li></ul>
<table><caption>Stock</caption><tr><th>Part</th><th>Count</th></tr>
<tr><td>Bolt</td><td>12</td></tr><tr><td>Nut</td><td>30</td></tr></table>
<p><label>Key <input type="password" value="hunter2"></label></p>
<p hidden>Never shown</p>
${sections}
<p><a href="/imprint">Legal imprint</a></p>`;

const FORM = `<h1>Sign up</h1><form method="post" action="/thanks">
<p><label>Full name <input name="name"></label></p>
<p><label for="email">Email</label> <input id="email" name="email" type="email" value="old@example.org"></p>
<p><label>Password <input name="password" type="password"></label></p>
<p><label>Age <input name="age" type="number"></label></p>
<p><label>Country <select name="country"><option>Chile<option>New Zealand<option>Norway<option>Peru</select></label></p>
<fieldset><legend>Plan</legend><label><input type="radio" name="plan" value="free" checked> Free</label>
<label><input type="radio" name="plan" value="team"> Team</label></fieldset>
<p><label>Comments <textarea name="comments"></textarea></label></p>
<p><label><input type="checkbox" name="terms"> I accept the terms</label></p>
<button>Create account</button></form>`;

/** Searches as a code editor does: Ctrl+Shift+F opens the panel, and Return runs the search. */
const EDITOR = `<nav><button onclick="openSearch()">Search</button></nav>
<form id="panel" hidden><input id="query" aria-label="Search"> <label><input type="checkbox"> Match Case</label></form>
<ul id="results"></ul>
<script>
const lines = ['main.c: // TODO free the buffer', 'main.c: return 0;', 'util.c: // TODO check for overflow'];
function openSearch() { panel.hidden = false; query.focus(); }
onkeydown = (event) => {
  if (event.ctrlKey && event.shiftKey && event.code === 'KeyF') { event.preventDefault(); openSearch(); }
};
panel.onsubmit = (event) => {
  event.preventDefault();
  const found = lines.filter((line) => line.includes(query.value));
  results.innerHTML = found.map((line) => '<li>' + line).join('');
  fetch('/searched?' + new URLSearchParams({ query: query.value, found: found.length }));
};
</script>`;

/** A rich-text editor, a frame, and a check box that answers only a real pointer. */
const WIDGETS = `<div id="letter" contenteditable role="textbox" aria-multiline="true" aria-label="Letter"><p>Dear</p></div>
<iframe title="Aside" srcdoc="<p>Inside the frame</p>"></iframe>
<p><span id="box" role="checkbox" aria-checked="false" tabindex="0">Pointer only</span></p>
<button onclick="fetch('/sent?' + new URLSearchParams({ letter: letter.innerText, box: box.ariaChecked }))">Send</button>
<script>
let isPointedAt = false;
box.onmousemove = () => { isPointedAt = true; };
box.onclick = () => { if (isPointedAt) box.ariaChecked = box.ariaChecked !== 'true'; };
</script>`;

/** Fields that take no plain text, and a button that is enabled a moment after the last of them is set. */
const ORDER = `<form method="post" action="/ordered">
<p><label>Delivery <input type="date" name="date"></label></p>
<p><label>Volume <input type="range" name="volume" max="10" value="2"></label></p>
<p><label>Topping <select name="topping" size="2"><option selected>Ham<option>Egg</select></label></p>
<p><label><input type="checkbox" onchange="setTimeout(() => { send.disabled = false; }, 1000)"> Agreed</label></p>
<button id="send" disabled>Place order</button></form>`;

/** Two dates with parts of the same names, a time, and a file. */
const TRIP = `<form action="/booked">
<p><label>Arrival <input type="date" name="arrival"></label></p>
<p><label>Departure <input type="date" name="departure" value="2026-07-09"></label></p>
<p><label>Check-in <input type="time" name="time"></label></p>
<p><label>Passport <input type="file" name="passport" onchange="files[0].text().then((text) => { scan.value = text; })"></label></p>
<input type="hidden" id="scan" name="scan"><button>Book</button></form>`;

/** Goes on to the other of two sites, for which a browser makes a new page, until its count is down to 0. */
const RESTLESS = `<h1>Restless</h1><p id="count"></p>
<script>
const left = Number(location.hash.slice(1));
count.textContent = left > 0 ? 'On the move' : 'At rest';
const other = location.hostname === 'localhost' ? '127.0.0.1' : 'localhost';
if (left > 0) setTimeout(() => location.replace('http://' + other + '/restless#' + (left - 1)), 300);
</script>`;

/** Each path's title and body. */
export const PAGES = {
  '/': ['GitHub', '<h1>Where code lives</h1>'],
  '/article': ['Field notes', ARTICLE],
  '/imprint': ['Imprint', '<h1>Imprint</h1>'],
  '/form': ['Sign up', FORM],
  '/thanks': ['Thanks', '<h1>Thanks</h1><p>Your account number is 4711, and a letter is on its way.</p>'],
  '/order': ['Order', ORDER],
  '/ordered': ['Ordered', '<h1>Ordered</h1>'],
  '/log': ['Log', `<pre>${LOG}</pre>`],
  '/trip': ['Trip', TRIP],
  '/booked': ['Booked', '<h1>Booked</h1>'],
  '/widgets': ['Widgets', WIDGETS],
  '/restless': ['Restless', RESTLESS],
  '/editor': ['project - Code', EDITOR],
};
