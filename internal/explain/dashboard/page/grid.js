// The grid has elements only for the rows in view, so its cost does not grow with the fleet.

import { age, badge, byId, html, icon, number, printable, redraw } from './dom.js';
import { bar, cells, clusterLook, tally } from './states.js';

const rowHeight = 34;
const spareRows = 4;

export class Grid {
  #element = byId('grid');
  #picture = { addOns: [] };
  #rows = [];
  #columns = [];
  #drawn = new Map();
  // The cursor holds names, so that it stays on its cell when clusters come and go.
  #cursor = { cluster: '', addOn: '' };
  #choose;
  #lookElsewhere;

  // choose is called with a cell, and whether the user asked for it or only passed by.
  // lookElsewhere is called when the user asks for the next problem, and the grid has none.
  constructor(choose, lookElsewhere) {
    this.#choose = choose;
    this.#lookElsewhere = lookElsewhere;
    this.#element.style.setProperty('--row', rowHeight + 'px');
    this.#element.addEventListener('scroll', () => this.#draw());
    this.#element.addEventListener('keydown', (event) => this.#press(event));
    this.#element.addEventListener('click', ({ target }) => {
      const cell = target.closest('[data-cluster]');
      if (cell) choose({ cluster: cell.dataset.cluster, addOn: cell.dataset.addon }, true);
    });
    new ResizeObserver(() => this.#draw()).observe(this.#element);
  }

  show(picture, { rows, columns }) {
    [this.#picture, this.#rows, this.#columns] = [picture, rows, columns];
    this.#element.style.setProperty('--add-ons', columns.length);
    this.#element.setAttribute('aria-rowcount', rows.length + 1);
    byId('rows').style.height = rows.length * rowHeight + 'px';
    const heads = columns.map((at) => ({ name: picture.addOns[at].name, ...tally(rows, at) }));
    redraw(byId('head'), heads, () => [
      html('div', { role: 'columnheader', class: 'cluster' }, html('span', {}, 'Cluster'), html('span', {}, 'State'), html('span', {}, 'Heartbeat'), html('span', {}, 'Version')),
      heads.map((head) => html('div', { role: 'columnheader', class: 'add-on', title: `${head.name} is up to date and available on ${head.ready} of ${head.total}` },
        html('b', {}, head.name), html('small', {}, head.total ? `${number(head.ready)} of ${number(head.total)}` : 'on none'), bar(head.counts))),
    ]);
    this.#draw();
  }

  focus() {
    this.#element.focus();
  }

  rewind() {
    this.#element.scrollTop = 0;
  }

  moveTo(cell) {
    this.#cursor = cell;
    const grid = this.#element;
    const [row] = this.#position();
    const room = grid.clientHeight - byId('head').offsetHeight;
    grid.scrollTop = Math.min(row * rowHeight, Math.max(grid.scrollTop, (row + 1) * rowHeight - room));
    this.#draw();
    byId('cursor')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }

  // position is the cursor's row and column, of which 0 is the cluster's own.
  #position() {
    return [
      Math.max(0, this.#rows.findIndex((row) => row.name === this.#cursor.cluster)),
      this.#columns.findIndex((at) => this.#picture.addOns[at].name === this.#cursor.addOn) + 1,
    ];
  }

  #cellAt(row, column) {
    const within = (n, last) => Math.max(0, Math.min(n, last));
    const addOn = this.#picture.addOns[this.#columns[within(column, this.#columns.length) - 1]];
    return { cluster: this.#rows[within(row, this.#rows.length - 1)].name, addOn: addOn?.name ?? '' };
  }

  // nextProblem passes over the add-ons of a silent cluster, which have no problem of their own.
  #nextProblem(row, column) {
    const width = this.#columns.length + 1;
    const size = width * this.#rows.length;
    for (let step = 1; step <= size; step++) {
      const at = (row * width + column + step) % size;
      const [r, c] = [Math.floor(at / width), at % width];
      const look = c ? cells[this.#rows[r].cells[this.#columns[c - 1]]] : clusterLook(this.#rows[r]);
      if (look.troubled && look !== cells.S) return [r, c];
    }
    return undefined;
  }

  #press(event) {
    if (event.altKey || event.metaKey || event.ctrlKey && !['Home', 'End'].includes(event.key)) return;
    const [row, column] = this.#position();
    const page = Math.max(1, Math.floor(this.#element.clientHeight / rowHeight) - 2);
    const move = {
      ArrowUp: () => [row - 1, column],
      ArrowDown: () => [row + 1, column],
      ArrowLeft: () => [row, column - 1],
      ArrowRight: () => [row, column + 1],
      PageUp: () => [row - page, column],
      PageDown: () => [row + page, column],
      Home: () => (event.ctrlKey ? [0, column] : [row, 0]),
      End: () => (event.ctrlKey ? [Infinity, column] : [row, Infinity]),
      Enter: () => [row, column],
      ' ': () => [row, column],
      n: () => this.#nextProblem(row, column),
    }[event.key];
    if (!move) return;
    event.preventDefault();
    const target = move();
    if (!target) this.#lookElsewhere();
    else if (this.#rows.length) this.#choose(this.#cellAt(...target), ['Enter', ' ', 'n'].includes(event.key));
  }

  #draw() {
    const grid = this.#element;
    const first = Math.max(0, Math.floor(grid.scrollTop / rowHeight) - spareRows);
    const inView = this.#rows.slice(first, first + Math.ceil(grid.clientHeight / rowHeight) + 2 * spareRows);
    const [cursorRow, cursorColumn] = this.#position();
    const names = this.#columns.map((at) => this.#picture.addOns[at].name);
    const drawn = new Map(inView.map((cluster) => [cluster.name, this.#drawn.get(cluster.name) ?? html('div', { class: 'row', role: 'row' })]));
    for (const [name, element] of this.#drawn) if (!drawn.has(name)) element.remove();
    this.#drawn = drawn;

    let next = byId('rows').firstChild;
    inView.forEach((cluster, i) => {
      const element = drawn.get(cluster.name);
      if (element === next) next = next.nextSibling;
      else byId('rows').insertBefore(element, next);
      element.style.top = (first + i) * rowHeight + 'px';
      element.setAttribute('aria-rowindex', first + i + 2);
      redraw(element, [{ ...cluster, heartbeat: 0 }, names], () => this.#cellsOf(cluster));
      const heartbeat = cluster.heartbeat ? age(this.#picture.now - cluster.heartbeat) + ' ago' : 'never';
      redraw(element.querySelector('.heartbeat'), heartbeat, () => heartbeat);
    });

    byId('cursor')?.removeAttribute('id');
    grid.removeAttribute('aria-activedescendant');
    const cursor = drawn.get(this.#rows[cursorRow]?.name)?.children[cursorColumn];
    if (cursor) {
      cursor.id = 'cursor';
      grid.setAttribute('aria-activedescendant', cursor.id);
    }
  }

  #cellsOf(cluster) {
    const place = (addOn) => ({ 'data-cluster': cluster.name, 'data-addon': addOn });
    return [
      html('div', { role: 'rowheader', class: 'cluster', ...place('') },
        html('b', { title: cluster.name }, cluster.name), badge(clusterLook(cluster)), html('span', { class: 'heartbeat' }), html('span', {}, printable(cluster.version))),
      this.#columns.map((at) => {
        const { name } = this.#picture.addOns[at];
        const look = cells[cluster.cells[at]];
        const label = `${name} on ${cluster.name}: ${look.name}`;
        return html('div', { role: 'gridcell', class: 'cell', 'aria-label': label, title: label, ...place(name) },
          ['good', 'none'].includes(look.tone) ? html('span', { class: 'plain ' + look.tone }, icon(look)) : badge(look));
      }),
    ];
  }
}
