// What every part uses. A run's text reaches the page only as text nodes and attribute values, never as HTML.

const data = JSON.parse(document.getElementById('index').textContent);
const storeLines = document.getElementById('store').textContent.split('\n');
const storeValues = new Map();

/** The value on a line of the store, which is parsed when it is first needed. */
function stored(line) {
  if (!storeValues.has(line)) storeValues.set(line, JSON.parse(storeLines[line]));
  return storeValues.get(line);
}

/** Shows control characters and overrides of direction as the other formats do. */
function printable(text) {
  return text.replace(/[\0-\x08\x0b-\x1f]/g, code => String.fromCharCode(0x2400 + code.charCodeAt(0)))
      .replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, '\ufffd');
}

/** Replaces the children. They may be nested in arrays; those that are false, null or undefined are left out. */
function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child !== false && child != null) parent.append(child instanceof Node ? child : printable(String(child)));
  }
  return parent;
}

function withAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') {
      node.addEventListener(name, value);
    } else if (value !== false) {
      node.setAttribute(name, value);
    }
  }
  return node;
}

/** An HTML or SVG element. An attribute that is a function listens to the event of that name. */
function html(tag, attributes = {}, ...children) {
  return fill(withAttributes(document.createElement(tag), attributes), children);
}
function svg(tag, attributes = {}, ...children) {
  return fill(withAttributes(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes), children);
}

/** In order of gravity. */
const statusWords = {
  'fail': '✕ FAIL',
  'flaky': '≈ FLAKY',
  'not-run': '? NOT RUN',
  'untested': '? UNTESTED',
  'warning': '! warning',
  'expected': '○ expected',
  'pass': '✓ pass',
  'skip': '– skip',
};

function badge(outcome, text = statusWords[outcome]) {
  return html('span', {class: `status ${outcome}`}, text);
}

function gravest(outcomes) {
  return Object.keys(statusWords).find(outcome => outcomes.includes(outcome));
}

const threeDigits = new Intl.NumberFormat('en-US', {maximumSignificantDigits: 3});
const wholeNumber = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0});
function formatFigure(value) {
  return (Math.abs(value) < 1000 ? threeDigits : wholeNumber).format(value);
}

function formatSize(bytes) {
  let unit = 0;
  for (; unit < 3 && bytes > 0 && bytes % 1024 === 0; ++unit) bytes /= 1024;
  return bytes + ['B', 'KiB', 'MiB', 'GiB'][unit];
}

function countOf(count, noun) {
  return `${wholeNumber.format(count)} ${noun}${count === 1 ? '' : 's'}`;
}

const naturalOrder = new Intl.Collator('en', {numeric: true}).compare;

/** A map from each key to its items, in the order in which the keys first come. */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** Whether `text` has every word of `search`. */
function matches(text, search) {
  return search.toLowerCase().split(/\s+/).every(word => text.toLowerCase().includes(word));
}

/** An id that may wrap after each of its parts. */
function breakable(id) {
  return id.split(/(?=[/@+])/).map(part => [part, html('wbr')]);
}
