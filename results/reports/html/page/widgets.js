// Lists, tables, controls and the dialog.

/** True while the page is drawn for paper, where nothing can be opened or paged. */
let printing = false;

/** Draws the first `step` items into `parent`, and gives the button that draws more. Paper gets `onPaper` of them. */
function pageInto(parent, items, draw, step, onPaper = Infinity) {
  let shown = 0;
  const button = html('button', {class: 'action', click: () => showMore(step)});
  const footer = html('p', {}, button);
  function showMore(count) {
    for (const item of items.slice(shown, shown + count)) parent.append(draw(item));
    shown = Math.min(items.length, shown + count);
    fill(button, `Show more (${wholeNumber.format(items.length - shown)} left)`);
    footer.hidden = shown === items.length;
  }
  showMore(printing ? onPaper : step);
  return printing ? fill(footer, `And ${wholeNumber.format(items.length - shown)} more in the HTML file.`) : footer;
}

function paged(parent, items, draw, step, onPaper = Infinity) {
  return [parent, pageInto(parent, items, draw, step, onPaper)];
}

function pagedTable(heading, items, drawRow, step, attributes = {}) {
  const body = html('tbody');
  const head = html('thead', {}, html('tr', {}, heading.map(text => html('th', {scope: 'col'}, text))));
  return [html('div', {class: 'scroll'}, html('table', attributes, head, body)), pageInto(body, items, drawRow, step)];
}

function tableRow(entries) {
  return html('tr', {}, entries.map(entry => html('td', {}, entry)));
}

/** The first row is the heading. */
function table(rows, step = 40) {
  return rows.length > 1 && pagedTable(rows[0], rows.slice(1), tableRow, step);
}

function paragraphs(lines, attributes = {}) {
  return lines.map(line => html('p', attributes, line));
}

function note(...children) {
  return html('p', {class: 'quiet'}, children);
}

// Each control keeps its value in `state[key]`, and calls `redraw` when that changes.

function control(field, property, state, key, redraw) {
  field[property] = state[key];
  field.addEventListener(field.type === 'search' ? 'input' : 'change', () => {
    state[key] = field[property];
    redraw();
  });
  return withAttributes(field, {name: key});
}

/** `options` are pairs of a value and its text. */
function choice(label, options, state, key, redraw) {
  const field = html('select', {}, options.map(([value, text]) => html('option', {value}, text)));
  return html('label', {}, label, ' ', control(field, 'value', state, key, redraw));
}

function searchBox(label, state, key, redraw) {
  return html('label', {}, label, ' ', control(html('input', {type: 'search'}), 'value', state, key, redraw));
}

function checkBox(label, state, key, redraw) {
  return html('label', {}, control(html('input', {type: 'checkbox'}), 'checked', state, key, redraw), ' ', label);
}

/** The controls, and below them what `draw` gives, which is drawn again when they change. */
function controlled(controls, draw) {
  const view = html('div');
  const redraw = () => fill(view, draw());
  return [html('div', {class: 'controls'}, controls(redraw)), redraw()];
}

/** Makes the buttons in `parent` one stop of the Tab key, with the arrow keys to move among them. */
function withArrowKeys(parent, selector) {
  const buttons = () => [...parent.querySelectorAll(selector)];
  const makeStop = stop => buttons().forEach(button => button.tabIndex = button === stop ? 0 : -1);
  makeStop(buttons()[0]);
  parent.addEventListener('focusin', event => event.target.matches(selector) && makeStop(event.target));
  parent.addEventListener('keydown', event => {
    const step = {ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1}[event.key];
    if (!step || !event.target.matches(selector)) return;
    event.preventDefault();
    const all = buttons();
    const here = all.indexOf(event.target);
    const ahead = step > 0 ? all.slice(here + 1) : all.slice(0, here).reverse();
    const left = button => Math.round(button.getBoundingClientRect().left);
    const vertical = event.key === 'ArrowUp' || event.key === 'ArrowDown';
    ahead.find(button => !vertical || left(button) === left(event.target))?.focus();
  });
  return parent;
}

function openDialog(title, ...children) {
  const dialog = document.querySelector('dialog');
  const close = html('button', {class: 'action', click: () => dialog.close()}, 'Close');
  fill(dialog, html('div', {class: 'title'}, html('h2', {id: 'dialog-title'}, title), close), children);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  close.focus();
}
