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

function nodeTile({node, status, number}, dense) {
  const ratio = slowdownOf(number, heatState.figure);
  const tone = ratio === null ? '' : heatBands.find(band => ratio >= band.from).tone;
  const title = `${node}: ${status}, ${formatSlowdown(ratio)}`;
  const percent = Math.min(99, Math.round(100 * (ratio - 1)));
  const brief = status !== 'pass' ? statusWords[status][0] : tone ? `${percent > 0 ? '+' : ''}${percent}` : '·';
  return html(
      'button', {'class': `tile ${status} ${tone}`, title, 'aria-label': title, 'click': () => openNode(number)},
      dense ? brief : [html('b', {}, node), html('div', {}, badge(status)), formatSlowdown(ratio)]);
}

function drawHeatMap(nodes) {
  const dense = nodes.length > mostNamedTiles;
  const rowName = (verdict, place) => dense && place % denseRow === 0 && html('span', {}, verdict.node);
  const tiles = nodes.map((verdict, place) => [rowName(verdict, place), nodeTile(verdict, dense)]);
  const map = html('div', {class: 'scroll'}, html('div', {class: dense ? 'heat dense' : 'heat'}, tiles));
  const swatch = ({tone, text}) => [html('span', {class: `tile swatch ${tone}`}, text), ' '];
  const link = ({node, status, number}) =>
      [html(
           'span', {class: 'together'}, badge(status), ' ',
           html('button', {class: 'link', click: () => openNode(number)}, node)),
       ' '];
  return [
    withArrowKeys(map, 'button'),
    note([...heatBands].reverse().map(swatch)),
    dense &&
        note(
            `Each row has ${denseRow} nodes, and is named for its first. ✕ failed and ? is untested. `,
            'The rest passed; a number is the percentage by which one is slower.'),
    dense &&
        paged(
            html('p', {class: 'names'}), nodes.filter(({status}) => status !== 'pass'),
            each => html('span', {}, link(each)), 40),
  ];
}

function nodesPart() {
  const {figures} = data.heat;
  const nodes = data.heat.nodes.map((verdict, number) => ({...verdict, number}));
  if (nodes.length === 0) return null;
  nodes.sort((a, b) => naturalOrder(a.node, b.node));
  const options = [
    ['mean', 'all figures (geometric mean)'],
    ['worst', 'the worst figure of each node'],
    ...figures.map((figure, i) => [String(i), `${figure.cell}: ${figure.name}`]),
  ];
  const controls = redraw => figures.length > 0 && choice('Show', options, heatState, 'figure', redraw);
  return [
    note(
        'Speed is against the median of the same cell on the other nodes of one kind. ',
        'A node that ran in several pairs has its best.'),
    printing && note('Shown: ', options.find(([value]) => value === heatState.figure)[1]),
    controlled(controls, () => drawHeatMap(nodes)),
  ];
}
