import { cells, clusterLook } from './states.js';

// narrow returns the clusters, and the positions of the add-ons, that a filter leaves.
// Every word must match. One that matches no cluster but an add-on chooses columns.
export function narrow(picture, text, onlyTroubled) {
  const matches = (cluster, word) => cluster.name.includes(word) || cluster.version.toLowerCase().includes(word);
  const words = text.toLowerCase().split(/[\s/]+/).filter(Boolean);
  const ofColumns = words.filter((word) => picture.addOns.some((addOn) =>
    addOn.name === word || addOn.name.includes(word) && !picture.clusters.some((cluster) => matches(cluster, word))));
  const columns = [...picture.addOns.keys()].filter((at) => !ofColumns.length || ofColumns.some((word) => picture.addOns[at].name.includes(word)));
  const ofRows = words.filter((word) => !ofColumns.includes(word));

  const shows = (cluster, test) => test(clusterLook(cluster)) || columns.some((at) => cluster.cells[at] !== '.' && test(cells[cluster.cells[at]]));
  const rows = picture.clusters.filter((cluster) =>
    ofRows.every((word) => matches(cluster, word) || shows(cluster, (look) => look.name.toLowerCase().startsWith(word))) &&
    (!onlyTroubled || shows(cluster, (look) => look.troubled)));
  return { rows, columns };
}
