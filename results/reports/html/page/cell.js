// One cell, opened: its command, causes and fixes, ranks, figures and log.

function cellById(id) {
  return data.cells.find(cell => cell.id === id);
}

function cellLink(cell) {
  return html('button', {class: 'link', click: () => openCell(cell)}, breakable(cell.id));
}

function folded(summary, ...children) {
  return html('details', {}, html('summary', {}, summary), children);
}

function findingText(finding) {
  return [
    html('p', {class: 'evidence'}, finding.evidence),
    html('p', {}, html('b', {}, 'Why: '), finding.explanation, ` (${finding.confidence})`),
    html('p', {}, html('b', {}, 'Fix: '), finding.fix),
  ];
}

function figureTable({curves, metrics}) {
  const points = Object.entries(curves).flatMap(
      ([name, rows]) => rows.map(
          ([bytes, time, low, high, rate]) =>
              [name, formatSize(bytes), formatFigure(time), `${formatFigure(low)} to ${formatFigure(high)}`,
               formatFigure(rate)]));
  return [
    table([['metric', 'value', 'better'], ...metrics.map(({name, value, better}) => [name, value, better])]),
    points.length > 0 &&
        folded(
            countOf(points.length, 'figure'),
            table([['benchmark', 'size', 'µs', '95% interval', 'bus GB/s'], ...points], Infinity)),
  ];
}

function openCell(cell) {
  if (cell.detail === undefined)
    return openDialog(cell.id, html('p', {}, badge('not-run'), ' The run ended before this cell.'));
  const detail = stored(cell.detail);
  const results =
      cell.results.map(([suite, outcome, headline], i) => ({suite, outcome, headline, ...detail.results[i]}));
  const findings = groupBy(results.flatMap(result => result.findings.map(line => ({line, result}))), each => each.line);
  const cards = [...findings].map(([line, found]) => {
    const finding = stored(line);
    const {result} = found[0];
    const tone = finding.severity === 'error' ? result.outcome : 'warning';
    return html(
        'div', {class: `card ${tone}`},
        html('h3', {}, badge(tone), ` ${finding.cause} in ${found.map(each => each.result.suite).join(', ')}`),
        findingText(finding), tone !== 'warning' && result.instead && html('p', {}, result.instead));
  });
  const rows = results.map(
      result => [result.suite, [badge(result.outcome), ' ', result.headline], [
        [...result.labels, ...result.skips, ...result.launches].map(line => html('div', {}, line)), figureTable(result)
      ]]);
  openDialog(
      breakable(cell.id), detail.line && html('pre', {}, detail.line),
      detail.command && folded('The whole command', html('pre', {}, detail.command)), cards,
      table([['suite', 'result', 'details'], ...rows]), placementView(stored(detail.ranks)),
      detail.logs.map(log => [html('h3', {}, 'Log: ', log.name), html('pre', {}, log.excerpt || '[empty]')]));
}
