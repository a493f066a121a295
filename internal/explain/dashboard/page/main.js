import { showCards } from './cards.js';
import { badge, byId, count, html, number, printable, redraw } from './dom.js';
import { narrow } from './filter.js';
import { Grid } from './grid.js';
import { cells, clusterLook } from './states.js';
import { Why } from './why.js';

const refreshEvery = 1000;
const passingDelay = 150;

let picture;
// chosen is the cell whose diagnosis is open. The address holds it too, for a link or a reload.
let chosen;
const grid = new Grid(choose);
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

function showTotals() {
  const { clusters, addOns } = picture;
  const available = clusters.filter((cluster) => cluster.state === 'Available').length;
  const troubled = clusters.filter((cluster) => clusterLook(cluster).troubled || [...cluster.cells].some((letter) => cells[letter].troubled)).length;
  document.title = troubled ? `(${number(troubled)}) Espalier` : 'Espalier';
  redraw(byId('totals'), [clusters.length, available, addOns.length, troubled], () => [
    html('span', {}, `${number(available)} of ${count(clusters.length, 'cluster')} available`),
    html('span', {}, count(addOns.length, 'add-on')),
    troubled ? badge(cells.N, `${count(troubled, 'cluster')} to look at`) : badge(cells.A, 'All is well'),
  ]);
}

function show() {
  if (!picture) return;
  const view = narrow(picture, byId('filter').value, byId('troubled').checked);
  redraw(byId('hub'), picture.hub, () => picture.hub);
  showTotals();
  showCards(picture, chosen, choose);
  grid.show(picture, view);
  const all = count(picture.clusters.length, 'cluster');
  const shown = view.rows.length === picture.clusters.length ? all : `${number(view.rows.length)} of ${all}`;
  redraw(byId('shown'), shown, () => shown);
  byId('empty').hidden = view.rows.length > 0;
  byId('empty').textContent = picture.clusters.length ? 'No cluster matches.' : 'No cluster has joined yet. "espalier token create --cluster NAME" prints a join command.';
}

function showTrouble(text = '') {
  byId('trouble').hidden = !text;
  redraw(byId('trouble'), text, () => printable(text));
}

async function refresh() {
  const response = await fetch('api/fleet').catch(() => undefined);
  const fresh = response?.ok && (await response.json().catch(() => undefined));
  if (!fresh) return showTrouble('"espalier dashboard" has stopped, so this is as it was last seen. Start it again.');
  const first = !picture;
  picture = fresh;
  why.now = picture.now;
  showTrouble(picture.trouble);
  show();
  if (first) followAddress();
}

async function keepFresh() {
  try {
    if (!document.hidden || !picture) await refresh();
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
