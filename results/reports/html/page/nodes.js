// The heat map of a sweep: each node's status, and its figures against the median of the other nodes.

const heatState = {
  figure: 'mean'
};
const mostNamedTiles = 96;
const denseRow = 32;

/** How many times as long the node takes as the others, or null. */
function slowdownIn(figure, node) {
  const pair = figure.values[node];
  return pair && (figure.higher ? pair[1] / pair[0] : pair[0] / pair[1]);
}

function slowdownOf(node, which) {
  const chosen = which in data.heat.figures ? [data.heat.figures[which]] : data.heat.figures;
  const logs = chosen.map(figure => slowdownIn(figure, node)).filter(Boolean).map(Math.log);
  if (logs.length === 0) return null;
  return Math.exp(which === 'worst' ? Math.max(...logs) : logs.reduce((sum, log) => sum + log) / logs.length);
}

function formatSlowdown(ratio) {
  if (ratio === null) return 'no figure';
  const percent = Math.round(100 * (ratio - 1));
  if (ratio >= 2) return `${formatFigure(ratio)} times as long`;
  return percent === 0 ? 'as the others' : `${Math.abs(percent)}% ${percent > 0 ? 'slower' : 'faster'}`;
}

/** The least slowdown, class and text of each colour. */
const heatBands = [
  {from: 1.3, tone: 'slower-3', text: 'over 30% slower'},
  {from: 1.15, tone: 'slower-2', text: '15% to 30% slower'},
  {from: 1.05, tone: 'slower-1', text: '5% to 15% slower'},
  {from: 0.95, tone: '', text: 'within 5%'},
  {from: 0, tone: 'faster', text: 'over 5% faster'},
];

function openNode(number) {
  const {node, status, reason} = data.heat.nodes[number];
  const figures = data.heat.figures.filter(figure => figure.values[number])
                      .sort((a, b) => slowdownIn(b, number) - slowdownIn(a, number));
  const figureRow = figure =>
      [breakable(figure.cell), figure.name,
       ...figure.values[number].map(value => `${formatFigure(value)} ${figure.unit}`),
       formatSlowdown(slowdownIn(figure, number))];
  const cellRow = cell => [cellLink(cell), cell.results.map(([suite, outcome]) => [suite, ' ', badge(outcome), ' '])];
  openDialog(
      node, html('p', {}, badge(status), ' ', reason), note(data.nodes.find(each => each.name === node)?.kind),
      table([['cell', 'results'], ...data.cells.filter(cell => cell.nodes?.includes(node)).map(cellRow)]),
      table([['cell', 'figure', 'this node', 'the others', ''], ...figures.map(figureRow)]));
}

function nodeTile({node, status}, number, dense) {
  const ratio = slowdownOf(number, heatState.figure);
  const tone = ratio === null ? '' : heatBands.find(band => ratio >= band.from).tone;
  const title = `${node}: ${status}, ${formatSlowdown(ratio)}`;
  const percent = Math.min(99, Math.round(100 * (ratio - 1)));
  const brief = status !== 'pass' ? statusWords[status][0] : tone ? `${percent > 0 ? '+' : ''}${percent}` : '·';
  return html(
      'button', {'class': `tile ${status} ${tone}`, title, 'aria-label': title, 'click': () => openNode(number)},
      dense ? brief : [html('b', {}, node), html('div', {}, badge(status)), formatSlowdown(ratio)]);
}

function drawHeatMap() {
  const dense = data.heat.nodes.length > mostNamedTiles;
  const tiles = data.heat.nodes.map(
      (verdict, number) =>
          [dense && number % denseRow === 0 && html('span', {}, verdict.node), nodeTile(verdict, number, dense)]);
  return [
    withArrowKeys(html('div', {class: 'scroll'}, html('div', {class: dense ? 'heat dense' : 'heat'}, tiles)), 'button'),
    html(
        'p', {class: 'quiet'},
        [...heatBands].reverse().map(
            ({tone, text}) =>
                [html('span', {class: `tile ${tone}`, style: 'display: inline-block; padding: 0 .4rem'}, text), ' '])),
    dense &&
        note(`Each row has ${
            denseRow} nodes, and is named for its first. ✕ failed, ? untested, · passed; a number is a node that passed, and the percentage by which it is slower.`),
  ];
}

function nodesPart() {
  const {nodes, figures} = data.heat;
  if (nodes.length === 0) return null;
  const figureName = figure => `${figure.cell}: ${figure.name}`;
  const options = [
    ['mean', 'all figures (geometric mean)'], ['worst', 'each node\'s worst figure'],
    ...figures.map((figure, i) => [i, figureName(figure)])
  ];
  const counts = groupBy(nodes, verdict => verdict.status);
  const troubled = nodes.map((verdict, number) => ({...verdict, number})).filter(({status}) => status !== 'pass');
  const row = ({node, status, reason, number}) =>
      [html('button', {class: 'link', click: () => openNode(number)}, node), badge(status), reason,
       formatSlowdown(slowdownOf(number, 'worst'))];
  return [
    html(
        'p', {},
        `Of ${countOf(nodes.length, 'node')}, ${counts.get('pass')?.length ?? 0} passed, ${
            counts.get('fail')?.length ?? 0} failed and ${counts.get('untested')?.length ?? 0} went untested. `,
        'Speed is against the median of the same cell on the other nodes of one kind; of a node\'s pairs, its best counts.'),
    printing && note('Shown: ', options.find(([value]) => String(value) === heatState.figure)[1]),
    controlled(redraw => figures.length > 0 && choice('Show', options, heatState, 'figure', redraw), drawHeatMap),
    table([['node', 'status', 'reason', 'worst figure'], ...troubled.map(row)]),
  ];
}
