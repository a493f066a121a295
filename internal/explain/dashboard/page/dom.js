// Every element is made here, of nodes and text, so nothing that a cluster says is ever read as markup.

export const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

// icon copies a symbol's shapes, for a grid full of references to them is slow to draw.
export const icon = (look) =>
  svg('svg', { class: 'icon', viewBox: '0 0 16 16', 'aria-hidden': true }, [...byId(look.icon).children].map((shape) => shape.cloneNode()));

export const badge = (look, text = look.name) => html('span', { class: 'badge ' + look.tone }, icon(look), text);

export function button(attributes, act, ...children) {
  const element = html('button', attributes, ...children);
  element.addEventListener('click', () => act(element));
  return element;
}

const drawn = new WeakMap();

// redraw builds an element's children anew only when its data has changed, and keeps the focus on the control with the same data-key.
export function redraw(element, data, build) {
  const signature = JSON.stringify(data);
  if (drawn.get(element) === signature) return;
  drawn.set(element, signature);
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...[build()].flat(2).filter(Boolean));
  if (focused) element.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

export function age(seconds) {
  for (const [unit, length] of [['d', 86400], ['h', 3600], ['min', 60]]) {
    if (seconds >= 2 * length) return `${Math.floor(seconds / length)} ${unit}`;
  }
  return `${Math.max(0, Math.floor(seconds))} s`;
}

export const number = new Intl.NumberFormat('en').format;

export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;

// printable replaces control characters, with which a message could reorder the text around it.
export const printable = (text) => text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, ' ');
