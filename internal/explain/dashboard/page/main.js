import { focusStoppedCard, showCards } from './cards.js';
import { byId, count, number, printable, redraw } from './dom.js';
import { narrow } from './filter.js';
import { Grid } from './grid.js';
import { outdated, showHeader, stopped } from './header.js';
import { Why } from './why.js';

const refreshEvery = 1000;
const hiddenRefreshEvery = 10000;
// patience is how long the page waits for a picture before it calls the last one outdated.
const patience = 5000;
const passingDelay = 150;

let picture;
let refreshed = 0;
// chosen is the cell whose diagnosis is open. The address holds it too, for a link or a reload.
let chosen;
const grid = new Grid(choose, focusStoppedCard);
const why = new Why(choose);

function choose(cell, asked) {
  if (asked || why.isOpen) {
    chosen = cell;
    why.open(cell, asked ? 0 : passingDelay);
    history.replaceState(null, '', '#' + [cell.cluster, cell.addOn].filter(Boolean).join('/'));
    showCards(picture, cell, choose);
  }
  grid.moveTo(cell);
}

function close() {
  chosen = undefined;
  why.close();
  history.replaceState(null, '', location.pathname);
  show();
  grid.focus();
}

function followAddress() {
  const [cluster, addOn = ''] = location.hash.slice(1).split('/');
  if (cluster && picture) choose({ cluster, addOn }, true);
}

function show() {
  if (!picture) return;
  const view = narrow(picture, byId('filter').value, byId('troubled').checked);
  showHeader(picture);
  showCards(picture, chosen, choose);
  grid.show(picture, view);
  const all = count(picture.clusters.length, 'cluster');
  const shown = view.rows.length === picture.clusters.length ? all : `${number(view.rows.length)} of ${all}`;
  redraw(byId('shown'), shown, () => shown);
  byId('empty').hidden = view.rows.length > 0;
  byId('empty').textContent = emptyText();
}

function emptyText() {
  if (!picture.clusters.length) return 'No cluster has joined yet. "espalier token create --cluster NAME" prints a join command.';
  if (byId('troubled').checked && stopped(picture)) return 'No cluster matches. A rollout above needs attention.';
  return 'No cluster matches.';
}

function showTrouble(text = '') {
  byId('trouble').hidden = !text;
  redraw(byId('trouble'), text, () => printable(text));
}

async function refresh() {
  const first = !picture;
  try {
    const response = await fetch('api/fleet', { signal: AbortSignal.timeout(patience) });
    const fresh = await response.json();
    picture = fresh.trouble ? outdated(fresh, fresh.trouble) : fresh;
    why.now = picture.now;
  } catch {
    const trouble = '"espalier dashboard" has stopped or does not answer, so this is as it was last seen. Start it again.';
    why.say(trouble);
    if (first) return showTrouble(trouble);
    picture = outdated(picture, trouble);
  }
  showTrouble(picture.trouble);
  show();
  if (first) followAddress();
}

// keepFresh goes on in a tab that is hidden, whose title still shows.
async function keepFresh() {
  try {
    if (!document.hidden || !picture || Date.now() - refreshed > hiddenRefreshEvery) {
      refreshed = Date.now();
      await refresh();
    }
  } finally {
    setTimeout(keepFresh, refreshEvery);
  }
}

for (const id of ['filter', 'troubled']) {
  byId(id).addEventListener('input', () => {
    grid.rewind();
    show();
  });
}
byId('close').addEventListener('click', close);
addEventListener('hashchange', followAddress);
addEventListener('keydown', (event) => {
  const typing = event.target === byId('filter');
  if (event.key === '/' && !typing) byId('filter').select();
  else if (['Enter', 'ArrowDown'].includes(event.key) && typing) grid.focus();
  else if (event.key === 'Escape' && why.isOpen) close();
  else return;
  event.preventDefault();
});
keepFresh();
