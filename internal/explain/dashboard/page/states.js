// Each state has a word and a shape as well as a colour. A troubled one needs attention, which a wait for something else does not.

import { html } from './dom.js';

const look = (name, icon, tone, troubled = false) => ({ name, icon, tone, troubled });

// The keys are cell.go's letters, in the order of a progress bar. X waits for something that is itself stuck.
export const cells = {
  A: look('Available', 'tick', 'good'),
  N: look('Warning', 'alert', 'warn', true),
  H: look('Deletion held', 'pause', 'warn', true),
  P: look('Progressing', 'turn', 'busy', true),
  R: look('Removing', 'minus', 'busy', true),
  B: look('Stuck', 'stop', 'bad', true),
  O: look('Rolled back', 'back', 'bad', true),
  L: look('Halted', 'square', 'bad', true),
  D: look('Degraded', 'cross', 'bad', true),
  U: look('Unavailable', 'down', 'bad', true),
  X: look('Waiting', 'hourglass', 'bad', true),
  W: look('Waiting', 'clock', 'idle'),
  '?': look('Unknown', 'ask', 'idle', true),
  S: look('Stale', 'wave', 'idle', true),
  '.': look('Not installed', 'dot', 'none'),
};

const clusters = {
  Available: cells.A,
  Pending: look('Pending', 'clock', 'warn', true),
  Joining: look('Joining', 'turn', 'busy', true),
  Denied: look('Denied', 'down', 'bad', true),
  Detaching: look('Detaching', 'minus', 'busy', true),
  Unavailable: cells.U,
  Stale: look('Stale', 'wave', 'warn', true),
  Unknown: look('Unknown', 'ask', 'bad', true),
};

export const clusterLook = (cluster) => (cluster.warns ? cells.N : clusters[cluster.state]);

export const links = {
  OK: look('OK', 'tick', 'good'),
  Waiting: look('Waiting', 'clock', 'busy'),
  Broken: look('Broken', 'cross', 'bad'),
  Held: look('Held', 'pause', 'warn'),
  Absent: look('Absent', 'minus', 'idle'),
  Unknown: look('Unknown', 'ask', 'idle'),
};

// rolloutLook takes the reason that the hub gives for a rollout or a bundle.
export function rolloutLook(reason) {
  const name = reason.replace(/(?<=[a-z])[A-Z]/g, (letter) => ' ' + letter.toLowerCase());
  if (reason === 'Ready') return look(name, 'tick', 'good');
  if (reason === 'Stale') return cells.S;
  if (reason === 'NoClusters') return look(name, 'minus', 'idle');
  return ['Progressing', 'Deleting'].includes(reason) ? look(name, 'turn', 'busy') : look(name, 'cross', 'bad');
}

// tally counts one column's letters.
export function tally(rows, column) {
  const counts = {};
  for (const row of rows) counts[row.cells[column]] = (counts[row.cells[column]] ?? 0) + 1;
  const total = rows.length - (counts['.'] ?? 0);
  delete counts['.'];
  return { counts, total, ready: (counts.A ?? 0) + (counts.N ?? 0) };
}

// worst is the letter that most needs a look.
export const worst = (counts) => [...'DBUOLHXPR?WSNA'].find((letter) => counts[letter]) ?? '.';

export function bar(counts) {
  const parts = Object.keys(cells).filter((letter) => counts[letter]).map((letter) => {
    const part = html('i', { class: cells[letter].tone });
    part.style.flexGrow = counts[letter];
    return part;
  });
  return html('span', { class: 'bar', 'aria-hidden': true }, parts);
}
