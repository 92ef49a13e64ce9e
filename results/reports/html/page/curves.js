// Latency and bandwidth against size, with cells overlaid.

const curveState = {
  benchmark: '',
  search: ''
};

/** The cells that measured it, with those that failed first. Each that is drawn keeps its place, and so its style. */
function curveChoice(benchmark) {
  if (!benchmark.drawn) {
    const failed = cell =>
        Number(cell.results.some(([suite, outcome]) => suite === benchmark.suite && isTrouble({outcome})));
    benchmark.offered = stored(benchmark.cells).map(number => data.cells[number]).sort((a, b) => failed(b) - failed(a));
    const passed = benchmark.offered.find(cell => !failed(cell));
    // A slow curve says little without a good one beside it.
    benchmark.drawn = [
      ...new Set(
          [...benchmark.offered.slice(0, 5), passed ?? benchmark.offered[0], ...benchmark.offered.slice(5, mostSeries)])
    ].slice(0, benchmark.offered.length > mostSeries ? 6 : mostSeries);
  }
  return benchmark;
}

function curveOf(cell, {suite, name}) {
  const i = cell.results.findIndex(result => result[0] === suite);
  const {curves, marks} = stored(cell.detail).results[i];
  return {rows: curves[name], outcome: cell.results[i][1], marks};
}

function curveChart(benchmark, title, unit, column, scaleOf) {
  const series = benchmark.drawn.map(cell => cell ? curveOf(cell, benchmark).rows.filter(row => row[column] > 0) : []);
  const sizes = [...new Set(series.flat().map(row => row[0]))].sort((a, b) => a - b);
  if (sizes.length === 0) return note('No cell is chosen.');
  const small = printing || innerWidth < 600;
  const frame = {
    label: `${title} of ${benchmark.suite} ${benchmark.name} by size`,
    // Text shrinks with the chart, so a narrow place gets a smaller one.
    ...(small ? {width: 380, height: 200} : {width: 560, height: 300}),
    first: Math.log(sizes[0]),
    last: Math.log(sizes.at(-1)),
    xTicks: thinned(sizes, small ? 6 : 8).map(bytes => [Math.log(bytes), formatSize(bytes)]),
    scale: scaleOf(series.flat().map(row => row[column])),
  };
  const draw = ({x, y}) => series.map((rows, style) => {
    const places = rows.map(row => [x(Math.log(row[0])), y(row[column])]);
    const tip = row => `${benchmark.drawn[style].id}\n${formatSize(row[0])}: ${formatFigure(row[column])} ${unit}`;
    return [seriesLine(style, places), rows.map((row, i) => hoverSpot(places[i], tip(row)))];
  });
  return html('figure', {}, html('figcaption', {}, html('b', {}, title), `, ${unit}`), chart(frame, draw));
}

function curveKey(benchmark, cell, redraw) {
  const {outcome, marks} = curveOf(cell, benchmark);
  const key = html('span', {}, seriesKey(benchmark.drawn.indexOf(cell)));
  const change = event => {
    const {drawn} = benchmark;
    const place = event.target.checked ? [...drawn, null].indexOf(null) : drawn.indexOf(cell);
    if (place === mostSeries) {
      event.target.checked = false;
      return fill(key, badge('warning', `${mostSeries} at most`));
    }
    drawn[place] = event.target.checked ? cell : null;
    fill(key, seriesKey(drawn.indexOf(cell)));
    redraw();
  };
  return html(
      'label', {class: 'key'},
      !printing && html('input', {type: 'checkbox', checked: benchmark.drawn.includes(cell), change}), key,
      html(
          'span', {}, cell.id, outcome !== 'pass' && [' ', badge(outcome)],
          marks.map(mark => [' ', badge('warning', `! ${mark}`)])));
}

function drawCurves(benchmark) {
  const {offered, drawn} = curveChoice(benchmark);
  const charts = html('div', {class: 'columns two'});
  const redraw = () => fill(
      charts, curveChart(benchmark, 'Latency', 'µs', 1, logScale),
      curveChart(benchmark, 'Bus bandwidth', 'GB/s', 4, scaleFromZero));
  const listed = new Set([...drawn.filter(Boolean), ...offered.filter(cell => matches(cell.id, curveState.search))]);
  return html(
      'div', {class: 'whole'}, printing && html('h3', {}, `${benchmark.suite} ${benchmark.name}`), redraw(),
      paged(html('div'), [...listed], cell => curveKey(benchmark, cell, redraw), 12, drawn.filter(Boolean).length));
}

function curvesPart() {
  if (data.benchmarks.length === 0) return null;
  const options = data.benchmarks.map(({suite, name}, i) => [i, `${suite} ${name}`]);
  curveState.benchmark ||= '0';
  return controlled(
      redraw =>
          [choice('Benchmark', options, curveState, 'benchmark', redraw),
           data.cells.length > mostSeries && searchBox('Find a cell to add', curveState, 'search', redraw)],
      () => (printing ? data.benchmarks : [data.benchmarks[curveState.benchmark]]).map(drawCurves));
}
