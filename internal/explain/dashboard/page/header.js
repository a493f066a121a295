// The header and the title sum the picture up. They say that all is well only if "espalier why" finds nothing.

import { badge, byId, count, html, number, redraw } from './dom.js';
import { cells, clusterLook } from './states.js';

// outdated returns a picture in which nothing passes for the present.
export function outdated(picture, trouble) {
  return {
    ...picture,
    trouble,
    addOns: picture.addOns.map((addOn) => ({ ...addOn, rollout: addOn.rollout && 'Stale' })),
    orders: picture.orders.map((order) => ({ ...order, state: 'Stale' })),
    clusters: picture.clusters.map((cluster) => ({ ...cluster, state: 'Stale', warns: false, cells: cluster.cells.replace(/[^.]/g, 'S') })),
  };
}

// stopped counts the rollouts and bundles that need a person.
export function stopped({ addOns, orders }) {
  const bundles = new Set(orders.filter((order) => order.stalled).map((order) => order.bundle));
  return addOns.filter((addOn) => addOn.stopped).length + bundles.size;
}

function sumUp(picture) {
  if (picture.trouble) return { look: cells.D, text: 'Out of date', mark: '!' };
  const troubled = picture.clusters.filter((cluster) => clusterLook(cluster).troubled || [...cluster.cells].some((letter) => cells[letter].troubled)).length;
  if (troubled) return { look: cells.N, text: `${count(troubled, 'cluster')} to look at`, mark: number(troubled) };
  const rollouts = stopped(picture);
  if (rollouts) return { look: cells.N, text: `${count(rollouts, 'rollout')} to look at`, mark: number(rollouts) };
  const waiting = picture.clusters.filter((cluster) => cluster.cells.includes('W')).length;
  if (waiting) return { look: cells.W, text: `${count(waiting, 'cluster')} waiting` };
  return { look: cells.A, text: 'All is well' };
}

export function showHeader(picture) {
  const { clusters, addOns } = picture;
  const available = clusters.filter((cluster) => cluster.state === 'Available').length;
  const { look, text, mark } = sumUp(picture);
  document.title = mark ? `(${mark}) Espalier` : 'Espalier';
  redraw(byId('hub'), picture.hub, () => picture.hub);
  redraw(byId('totals'), [clusters.length, available, addOns.length, text], () => [
    html('span', {}, picture.trouble ? count(clusters.length, 'cluster') : `${number(available)} of ${count(clusters.length, 'cluster')} available`),
    html('span', {}, count(addOns.length, 'add-on')),
    badge(look, text),
  ]);
}
