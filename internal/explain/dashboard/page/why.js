// The panel with the diagnosis of one cell, as "espalier why" gives it.

import { age, badge, button, byId, html, icon, printable, redraw } from './dom.js';
import { cells, links } from './states.js';

const refreshEvery = 3000;

export class Why {
  #asking = new AbortController();
  #timer;
  #choose;
  // now is the hub's time, in seconds.
  now = Date.now() / 1000;

  constructor(choose) {
    this.#choose = choose;
  }

  get isOpen() {
    return !byId('why').hidden;
  }

  // open waits a moment if told to, so that a held key does not ask the hub about every cell on its way.
  open(cell, delay) {
    this.close();
    byId('why').hidden = false;
    byId('subject').textContent = cell.addOn ? `${cell.cluster} / ${cell.addOn}` : cell.cluster;
    this.say('Asking the hub…');
    const { signal } = (this.#asking = new AbortController());
    this.#timer = setTimeout(() => this.#ask(cell, signal), delay);
  }

  close() {
    this.#asking.abort();
    clearTimeout(this.#timer);
    byId('why').hidden = true;
  }

  async #ask(cell, signal) {
    try {
      if (!document.hidden) {
        const response = await fetch('api/why?' + new URLSearchParams({ cluster: cell.cluster, addon: cell.addOn }), { signal });
        if (!response.ok) throw new Error(await response.text());
        this.#show(await response.json());
      }
    } catch (error) {
      if (!signal.aborted) this.say(error.message);
    }
    if (!signal.aborted) this.#timer = setTimeout(() => this.#ask(cell, signal), refreshEvery);
  }

  say(text) {
    redraw(byId('verdict'), text, () => html('p', { class: 'note' }, printable(text)));
    for (const id of ['chain', 'parts']) redraw(byId(id), null, () => []);
  }

  #show(report) {
    const { cause, chain, warnings = [], parts = [] } = report;
    const unready = parts.filter((part) => !['OK', 'Absent'].includes(part.state)).length;
    redraw(byId('verdict'), [cause, warnings, unready, parts.length], () => [
      !cause && unready ? finding(cells.N, `Connected, but not ready in ${unready} of its ${parts.length} add-ons`) : finding(links[report.state], headline(report), cause),
      warnings.map((warning) => finding(cells.N, 'Warning', warning)),
    ]);
    const since = (link) => link.since && link.state !== 'OK' && html('small', {}, 'for ' + age(this.now - Date.parse(link.since) / 1000));
    redraw(byId('chain'), [chain, cause?.since && this.now], () => [
      html('h3', {}, 'The chain'),
      html('ol', {}, chain.map((link) => html('li', { class: links[link.state].tone },
        html('span', { class: 'mark', role: 'img', 'aria-label': link.state }, icon(links[link.state])),
        html('b', {}, link.step),
        html('p', {}, link.step === cause?.step && link.message === cause.message ? [link.state + ' ', since(link)] : printable(link.message))))),
    ]);
    redraw(byId('parts'), parts.map((part) => [part.addOn, part.state, part.cause?.step]), () => parts.length > 0 && [
      html('h3', {}, 'Its add-ons'),
      parts.map((part) => button({ 'data-key': part.addOn }, () => this.#choose({ cluster: part.cluster, addOn: part.addOn }, true),
        html('b', {}, part.addOn), badge(links[part.state], headline(part)))),
    ]);
  }
}

function headline({ state, cause, addOn }) {
  return { OK: addOn ? 'Ready' : 'Connected', Absent: 'Not on this cluster' }[state] ?? `${{ Broken: 'Stuck', Held: 'Held' }[state] ?? 'Waits'} at the step ${cause.step}`;
}

function finding(look, title, { message, remedies = [] } = {}) {
  return html('section', { class: 'finding ' + look.tone },
    html('h3', {}, icon(look), title),
    message && html('p', { class: 'message' }, printable(message)),
    remedies.map((remedy, i) => html('div', { class: 'remedy' },
      html('p', {}, `${i ? 'Or on' : 'On'} the ${remedy.on}, ${printable(remedy.purpose)}:`),
      html('div', {}, html('code', {}, remedy.command), button({ 'data-key': remedy.command, 'aria-label': 'Copy ' + remedy.command }, (element) => copy(element, remedy.command), 'Copy')))));
}

async function copy(element, text) {
  try {
    await navigator.clipboard.writeText(text);
    element.textContent = 'Copied';
    setTimeout(() => (element.textContent = 'Copy'), 1500);
  } catch {
    getSelection().selectAllChildren(element.previousSibling);
  }
}
