// The parts of the page in their order, and those that are only text.

function causeCard({title, tone, finding, cells}) {
  const item = ({cell, suites, evidence}) => {
    const {line, results} = stored(data.cells[cell].detail);
    const instead = results.find(result => result.findings.some(own => stored(own).cause === finding.cause)).instead;
    const more = [evidence, tone !== 'warning' && instead].filter(Boolean);
    return html(
        'li', {}, cellLink(data.cells[cell]), ` (${suites}) `, html('code', {}, line),
        more.map(text => html('div', {class: 'evidence quiet'}, text)));
  };
  const where = cells.length > 0 ? `in ${countOf(cells.length, 'cell')}` : 'in the run as a whole';
  const heading = html('h3', {}, badge(tone, `${statusWords[tone][0]} ${title}`), ` ${finding.cause} ${where}`);
  return html('div', {class: `card ${tone}`}, heading, findingText(finding), paged(html('ul'), cells, item, 5));
}

function fastestPart() {
  const launches = data.fastest.filter(best => best.script);
  const draw = ({shape, id, ties, script}) => {
    const title = html('h3', {}, `For ${shape}: `, cellLink(cellById(id)));
    return html(
        'div', {class: 'whole'}, title, note(ties),
        !printing && folded('As a job script', html('pre', {}, script.trim())));
  };
  return launches.length > 0 && paged(html('div'), launches, draw, 4);
}

function machinePart() {
  const versions = stack => Object.entries(stack.software).map(entry => entry.join(' ')).join('; ');
  const stackRow = stack => [stack.name, versions(stack), stack.modules.join(', ') || 'none'];
  const gpus = data.nodes.flatMap(node => stored(node.gpus).map(gpu => [node.name, gpu.uuid, gpu.pci]));
  const gpuTable = () => table([['node', 'GPU', 'PCI'], ...gpus]);
  const signatures = ['Reviewed by', 'Date', 'Signature'].map(text => html('span', {}, text));
  return [
    table(data.hardware),
    table([['stack', 'software', 'modules'], ...data.stacks.map(stackRow)]),
    gpus.length > 0 && (printing ? gpus.length <= 64 && gpuTable() : folded(countOf(gpus.length, 'GPU'), gpuTable())),
    note(`Run ${data.run}, by launchmatrix ${data.version}.`),
    printing && html('div', {class: 'signatures'}, signatures),
  ];
}

/** A title, an anchor, and what draws the part, or gives nothing if the run has no such thing. */
function pageParts() {
  const drawSection = section => () => [paragraphs(section.paragraphs), table(section.table)];
  const sections = data.sections.map((section, i) => [section.title, `section-${i + 1}`, drawSection(section)]);
  return [
    ['Results', 'results', gridPart],
    ['Causes and fixes', 'causes', () => data.causes.length > 0 && paged(html('div'), data.causes, causeCard, 20)],
    ['Node map', 'nodes', nodesPart],
    ...sections,
    ['Latency and bandwidth', 'curves', curvesPart],
    ['Launchers compared', 'launchers', launchersPart],
    ['Trends', 'trends', trendsPart],
    ['Fastest passing launches', 'fastest', fastestPart],
    ['Machine and software', 'machine', machinePart],
  ];
}

/** A part that cannot be drawn says so, since a silent gap could be taken for good news. */
function drawPart(draw) {
  try {
    return draw();
  } catch (error) {
    console.error(error);
    return html('p', {}, badge('warning'), ` This part cannot be shown (${error}). See the text report.`);
  }
}

function drawPage() {
  const parts = pageParts().map(([title, id, draw]) => ({title, id, body: drawPart(draw)})).filter(part => part.body);
  fill(document.querySelector('nav'), parts.map(({title, id}) => html('a', {href: `#${id}`}, title)));
  fill(
      document.querySelector('main'),
      parts.map(({title, id, body}) => html('section', {id}, html('h2', {}, title), body)));
}

function startPage() {
  drawPage();
  const footer = `${document.querySelector('h1').textContent}, run ${data.run}`;
  document.documentElement.style.setProperty('--footer', `"${CSS.escape(footer)}"`);
  const dialog = document.querySelector('dialog');
  dialog.addEventListener('mousedown', event => {
    const {left, right, top, bottom} = dialog.getBoundingClientRect();
    if (event.clientX < left || event.clientX > right || event.clientY < top || event.clientY > bottom) dialog.close();
  });
  for (const moment of ['beforeprint', 'afterprint']) {
    addEventListener(moment, () => {
      printing = moment === 'beforeprint';
      drawPage();
    });
  }
}

addEventListener('DOMContentLoaded', startPage);
