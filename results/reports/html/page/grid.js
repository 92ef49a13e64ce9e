// The pass/fail grid. Each entry is one suite in one cell, and any of its properties can be the rows or the columns.

const gridState = {
  rows: '',
  columns: 'suite',
  search: '',
  troubleOnly: false
};
const gridPage = 100;
const rowsOnAScreen = 16;
const mostGridColumns = 24;

function gridEntries() {
  const finished = data.cells.flatMap(
      cell => cell.results.map(([suite, outcome, headline, warns]) => ({cell, suite, outcome, headline, warns})));
  const notRun = data.not_run.flatMap(
      id => data.suites.map(suite => ({cell: {id, axes: []}, suite, outcome: 'not-run', headline: ''})));
  return [...finished, ...notRun];
}

function isTrouble(entry) {
  return ['fail', 'flaky', 'not-run'].includes(entry.outcome);
}

/** By name, what gives an entry's value. */
function gridAxes() {
  const axes = new Map([['cell', entry => entry.cell.id], ['suite', entry => entry.suite]]);
  data.axes.forEach((name, i) => axes.set(name, entry => entry.cell.axes[i] ?? '(not run)'));
  if (data.heat.nodes.length > 0) {
    axes.set('cell, over all nodes', entry => entry.cell.id.replace(/@[^@]*$/, ''));
    axes.set('node', entry => entry.cell.id.match(/@([^@]*)$/)?.[1] ?? '(several)');
  }
  return axes;
}

/** With an axis as the columns, a cell's row is named by what is left, so that twins come side by side. */
function rowNamer(axes, rows, columns) {
  if (rows !== 'cell' || columns === 'suite') return axes.get(rows);
  const others = [...data.axes, 'node'].filter(name => name !== columns && axes.has(name));
  return entry => entry.outcome === 'not-run' ?
      entry.cell.id :
      [...others.map(name => `${name}=${axes.get(name)(entry)}`), entry.suite].join(' / ');
}

function entryText(entry) {
  // A figure stays with its unit, and a cause in one piece.
  const parts =
      entry.headline.split(/(?<=,) | (?=\()/).map(part => [' ', html('span', {class: 'together headline'}, part)]);
  return [
    html('span', {class: 'together'}, badge(entry.outcome), parts[0]), parts.slice(1),
    entry.warns && [' ', badge('warning')]
  ];
}

function openEntries(title, entries) {
  const sorted = [...entries].sort((a, b) => Number(isTrouble(b)) - Number(isTrouble(a)));
  const drawRow = entry => tableRow([cellLink(entry.cell), entry.suite, entryText(entry)]);
  openDialog(title, pagedTable(['cell', 'suite', 'result'], sorted, drawRow, gridPage));
}

function gridPosition(title, entries) {
  if (!entries) return html('td');
  const counts = groupBy(entries, entry => entry.outcome);
  const tone = {class: gravest([...counts.keys()])};
  if (entries.length === 1) {
    const [entry] = entries;
    return html('td', tone, html('button', {click: () => openCell(entry.cell)}, entryText(entry)));
  }
  counts.set('warning', entries.filter(entry => entry.warns));
  const summary =
      Object.entries(statusWords)
          .filter(([outcome]) => counts.get(outcome)?.length > 0)
          .map(([outcome, word]) => [badge(outcome, word.replace(' ', ` ${counts.get(outcome).length} `)), ' ']);
  return html('td', tone, html('button', {click: () => openEntries(title, entries)}, summary));
}

function drawGrid(entries, axes, {rows, columns, search = '', troubleOnly = false}) {
  const found = entries.filter(
      entry => !search || matches(`${entry.cell.id} ${entry.suite} ${entry.outcome} ${entry.headline}`, search));
  const columnOf = axes.get(columns);
  const heading = [...groupBy(found, columnOf).keys()];
  let lines = [...groupBy(found, rowNamer(axes, rows, columns))];
  const troubled = lines.filter(([, own]) => own.some(isTrouble));
  const reordered = lines.length > rowsOnAScreen && troubled.length > 0;
  if (troubleOnly || reordered) lines = troubleOnly ? troubled : [...new Set([...troubled, ...lines])];
  if (lines.length === 0) return note(entries.length === 0 ? 'Nothing ran.' : 'No result matches.');
  const drawRow = ([name, own]) => {
    const byColumn = groupBy(own, columnOf);
    return html(
        'tr', {}, html('th', {scope: 'row'}, breakable(name)),
        heading.map(column => gridPosition(`${name}, ${column}`, byColumn.get(column))));
  };
  const titles = heading.map(value => columns === 'suite' ? value : `${columns}=${value}`);
  const grid = html(
      'div', {}, reordered && note('Rows that failed or did not run come first.'),
      pagedTable([rows, ...titles], lines, drawRow, gridPage, {class: 'grid'}));
  return withArrowKeys(grid, 'td button');
}

/** Each cell if they are few, and otherwise the finest division that fits on a screen or two. */
function firstRows(sizes) {
  const fitting = [...sizes].filter(([name, size]) => name !== 'suite' && size <= 40);
  if (data.heat.nodes.length > 4) return 'cell, over all nodes';
  return sizes.get('cell') <= gridPage ? 'cell' : fitting.sort((a, b) => b[1] - a[1])[0]?.[0] ?? 'cell';
}

function gridPart() {
  const entries = gridEntries();
  const axes = gridAxes();
  const sizes = new Map([...axes].map(([name, valueOf]) => [name, new Set(entries.map(valueOf)).size]));
  gridState.rows ||= firstRows(sizes);
  const options = [...axes.keys()].map(name => [name, name]);
  const narrow =
      options.filter(([name]) => name === 'suite' || (!name.startsWith('cell') && sizes.get(name) <= mostGridColumns));
  // Paper is the record: it has every cell, whatever the screen shows. A sweep's nodes are in a part of their own.
  const onPaper = {rows: data.heat.nodes.length > 4 ? 'cell, over all nodes' : 'cell', columns: 'suite'};
  return [
    controlled(
        redraw =>
            [choice('Rows', options, gridState, 'rows', redraw),
             choice('Columns', narrow, gridState, 'columns', redraw), searchBox('Find', gridState, 'search', redraw),
             checkBox('Only what failed or did not run', gridState, 'troubleOnly', redraw)],
        () => drawGrid(entries, axes, printing ? onPaper : gridState)),
    note(
        entries.some(entry => entry.headline.includes('GB/s')) && [data.legend, ' '],
        entries.some(entry => entry.outcome === 'expected') && '"Expected" is a failure that the matrix expects. ',
        !printing && 'Select a result for its command, cause, ranks and log.'),
    data.selection.length > 0 && html('p', {}, 'Only a part of the matrix was asked for: ', data.selection.join(', ')),
    paged(html('div', {class: 'quiet'}), data.labels, line => html('div', {}, line), 6),
  ];
}
