// The cards above the grid: rollouts that are not complete, and each release of a bundle as a graph.

import { badge, button, byId, count, html, icon, number, printable, redraw, svg } from './dom.js';
import { bar, cells, rolloutLook, tally, worst } from './states.js';

const node = { width: 140, height: 28, across: 168, down: 36 };

// showCards draws a release for one cluster if the chosen cell belongs to it, and otherwise for all that have it.
export function showCards(picture, chosen, choose) {
  const summary = (rows, name) => {
    const column = picture.addOns.findIndex((addOn) => addOn.name === name);
    const sum = tally(column < 0 ? [] : rows, column);
    const letter = worst(sum.counts);
    return { name, ...sum, letter, example: (rows.find((row) => row.cells[column] === letter) ?? rows[0])?.name };
  };
  const orders = picture.orders.map((order, at) => {
    const rows = picture.clusters.filter((cluster) => cluster.orders?.includes(at));
    const own = rows.filter((cluster) => cluster.name === chosen?.cluster && (!chosen.addOn || order.members.some(({ name }) => name === chosen.addOn)));
    const members = order.members.map((member) => ({ dependsOn: member.dependsOn ?? [], ...summary(own.length ? own : rows, member.name) }));
    return { ...order, members, clusters: rows.length, on: own[0]?.name };
  }).filter((order, at, all) => order.clusters || all.every((other, i) => other.bundle !== order.bundle || !other.clusters && i >= at));
  const bundled = new Set(orders.flatMap((order) => order.members.map((member) => member.name)));
  const rollouts = picture.addOns.map((addOn) => ({ ...addOn, ...summary(picture.clusters, addOn.name) }))
    .filter((addOn) => addOn.rollout || !bundled.has(addOn.name) && (addOn.counts.P || addOn.counts.B || addOn.counts.W));

  byId('progress').hidden = !orders.length && !rollouts.length;
  const ask = (addOn) => () => addOn.example && choose({ cluster: addOn.example, addOn: addOn.name }, true);
  redraw(byId('cards'), [rollouts, orders], () => {
    const cards = [...rollouts.map((addOn) => rolloutCard(addOn, ask)), ...orders.map((order) => orderCard(order, ask))];
    // The row scrolls, so what needs a person goes first.
    return cards.sort((a, b) => b.classList.contains('stopped') - a.classList.contains('stopped'));
  });
}

// focusStoppedCard shows the first rollout or bundle that needs a person, if there is one.
export function focusStoppedCard() {
  const card = byId('cards').querySelector('.stopped');
  if (!card) return;
  byId('progress').open = true;
  card.focus();
}

const card = (kind, key, stopped, ...children) =>
  html('section', { class: `card ${kind}${stopped ? ' stopped' : ''}`, tabindex: -1, 'data-key': `${kind} ${key}` }, ...children);

function rolloutCard(addOn, ask) {
  const shares = Object.keys(cells).filter((letter) => addOn.counts[letter]);
  const message = printable(addOn.message ?? '');
  return card('rollout', addOn.name, addOn.stopped,
    html('h2', {}, button({ class: 'name', 'data-key': addOn.name }, ask(addOn), addOn.name), html('small', {}, 'rollout'), badge(rolloutLook(addOn.rollout ?? 'Progressing'))),
    bar(addOn.counts),
    html('ul', {}, shares.map((letter) => html('li', { class: cells[letter].tone }, icon(cells[letter]), html('span', {}, `${number(addOn.counts[letter])} ${cells[letter].name.toLowerCase()}`)))),
    message && html('p', {}, message));
}

// layOut puts each member one column after the last that it depends on.
function layOut(members) {
  const byName = new Map(members.map((member) => [member.name, member]));
  const spots = new Map();
  const heights = [];
  const place = (member) => {
    if (!spots.has(member.name)) {
      spots.set(member.name, { column: 0, row: 0 }); // This ends a cycle, should one get past admission.
      const before = member.dependsOn.filter((name) => byName.has(name)).map((name) => place(byName.get(name)));
      const column = Math.max(0, ...before.map((spot) => spot.column + 1));
      spots.set(member.name, { column, row: heights[column] ?? 0 });
      heights[column] = (heights[column] ?? 0) + 1;
    }
    return spots.get(member.name);
  };
  members.forEach(place);
  return { spots, columns: heights.length, rows: Math.max(0, ...heights.filter(Boolean)) };
}

function edge(from, to) {
  const [x1, y1] = [from.column * node.across + node.width, from.row * node.down + node.height / 2];
  const [x2, y2] = [to.column * node.across - 2, to.row * node.down + node.height / 2];
  const bend = (node.across - node.width) / 2;
  // An edge that skips a column runs between the rows, so that it does not seem to touch what is there.
  const lane = y1 + node.down / 2;
  const detour = to.column - from.column > 1 ? `C${x1 + bend} ${y1} ${x1 + bend} ${lane} ${x1 + 2 * bend} ${lane}H${x2 - 2 * bend}C${x2 - bend} ${lane}` : `C${x1 + bend} ${y1}`;
  return svg('path', { d: `M${x1} ${y1}${detour} ${x2 - bend} ${y2} ${x2 - 3} ${y2}H${x2}m-4 -3l4 3l-4 3` });
}

function orderCard(order, ask) {
  const { spots, columns, rows } = layOut(order.members);
  const size = { width: (columns - 1) * node.across + node.width, height: rows * node.down - 2 };
  const edges = order.members.flatMap((member) => member.dependsOn.filter((name) => spots.has(name)).map((name) => edge(spots.get(name), spots.get(member.name))));
  const nodes = order.members.map((member) => {
    const look = cells[member.letter];
    const share = `${number(member.ready)}/${number(member.total)}`;
    const label = `${member.name}: ${look.name}, ${share} ready` + (member.dependsOn.length ? `, after ${member.dependsOn.join(', ')}` : '');
    const element = button({ class: 'node ' + look.tone, 'data-key': `${order.bundle}/${order.release}/${member.name}`, 'aria-label': label, title: label },
      ask(member), icon(look), html('b', {}, member.name), !order.on && html('small', {}, share));
    const { column, row } = spots.get(member.name);
    Object.assign(element.style, { left: column * node.across + 'px', top: row * node.down + 'px', width: node.width + 'px', height: node.height + 'px' });
    return element;
  });
  const release = order.release && `release ${order.release} on ${order.on ?? count(order.clusters, 'cluster')}`;
  // The badge, the totals and the cause are the whole bundle's, whichever cell is open.
  return card('order', `${order.bundle}/${order.release}`, order.stalled,
    html('h2', {}, html('span', {}, order.bundle), html('small', {}, release), badge(rolloutLook(order.state))),
    nodes.length > 0 && html('div', { class: 'graph' }, svg('svg', { ...size, class: 'edges', 'aria-hidden': true }, edges), nodes),
    html('p', { class: 'totals' }, totalsOf(order.totals)),
    order.message && order.state !== 'Progressing' && html('p', {}, printable(order.message)));
}

// totalsOf has the numbers that "kubectl get bundles" prints.
function totalsOf(totals) {
  const others = ['reconciling', 'stalled', 'paused', 'lost'].filter((state) => totals[state]).map((state) => `${number(totals[state])} ${state}`);
  return [`${number(totals.ready ?? 0)} of ${count(totals.total ?? 0, 'cluster')} ready`, ...others].join(', ');
}
