// The picture of ranks on cores and GPUs: for each node, a row for each rank and a column for each core and GPU.

/** The numbers in a list such as "0-3,8". */
function parseIndices(list) {
  return (list.match(/\d+(-\d+)?/g) ?? []).flatMap(range => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({length: Math.min(last - first + 1, 8192)}, (_, i) => first + i);
  });
}

/** The cores of a node in groups by NUMA node. Of one that was not surveyed, only the CPUs that ranks had are known. */
function coreGroups(node, ranks) {
  const {cores, numa} = node ? stored(node.layout) : {cores: [], numa: []};
  if (cores.length === 0) {
    const cpus = [...new Set(ranks.flatMap(rank => parseIndices(rank.cpus)))].sort((a, b) => a - b);
    return [{title: 'CPUs in use', cores: cpus.map(cpu => [cpu])}];
  }
  const domains = numa.map(parseIndices);
  return [...groupBy(cores.map(parseIndices), cpus => domains.findIndex(domain => domain.includes(cpus[0])))].map(
      ([number, own]) => ({title: number < 0 ? 'cores' : `NUMA ${number}`, cores: own}));
}

function rankName(rank) {
  return (rank.job > 0 ? `job ${rank.job} ` : '') + `rank ${rank.rank < 0 ? '?' : rank.rank}`;
}

function nodePicture(host, ranks) {
  const node = data.nodes.find(each => each.host === host);
  const surveyed = node ? stored(node.gpus) : [];
  const gpus = [...new Set([...surveyed.map(gpu => gpu.uuid), ...ranks.flatMap(rank => stored(rank.sees))])];
  const groups = coreGroups(node, ranks);
  const [left, top, pitch, gpuWidth] = [ranks.some(rank => rank.job > 0) ? 96 : 70, 36, 20, 62];
  const coreWidth = Math.min(22, 560 / groups.reduce((sum, group) => sum + group.cores.length, 0));
  const held = ranks.map(rank => new Set(parseIndices(rank.cpus)));
  const middle = row => top + row * pitch + pitch / 2 - 2;
  const shapes = ranks.map((rank, row) => svg('text', {x: 0, y: middle(row) + 4, class: 'strong'}, rankName(rank)));
  let x = left;
  for (const {title, cores} of groups) {
    shapes.push(svg('text', {x, y: 12, class: 'strong'}, title));
    const start = x;
    cores.forEach((cpus, i) => {
      if (i % Math.ceil(22 / coreWidth) === 0) shapes.push(svg('text', {x: x + 1, y: top - 6}, cpus[0]));
      shapes.push(...held.map((own, row) => svg('rect', {
                                x,
                                y: top + row * pitch,
                                width: coreWidth * 0.85,
                                height: pitch - 4,
                                class: cpus.some(cpu => own.has(cpu)) ? 'held' : 'box'
                              })));
      x += coreWidth;
    });
    x = Math.max(x, start + 6 * title.length + 10) + 14;
  }
  gpus.forEach((uuid, number) => {
    const near = parseIndices(surveyed[number]?.near ?? '');
    const side = groups.filter(group => group.cores.some(cpus => near.includes(cpus[0])));
    const centre = {'x': x + gpuWidth / 2, 'text-anchor': 'middle'};
    shapes.push(
        svg('text', {...centre, y: 12, class: 'strong'}, `GPU ${number}`, svg('title', {}, uuid)),
        svg('text', {...centre, y: top - 6}, side.length === 1 ? side[0].title : ''));
    ranks.forEach((rank, row) => {
      shapes.push(svg('rect', {x: x + 2, y: top + row * pitch, width: gpuWidth - 4, height: pitch - 4, class: 'box'}));
      if (rank.gpu === uuid || stored(rank.sees).includes(uuid))
        shapes.push(svg('circle', {cx: centre.x, cy: middle(row), r: 5.5, class: rank.gpu === uuid ? 'held' : 'seen'}));
    });
    x += gpuWidth;
  });
  const size = {width: x, viewBox: `0 0 ${x} ${top + ranks.length * pitch}`};
  return html(
      'figure', {}, html('figcaption', {}, html('b', {}, host), node && ` ${node.kind}`),
      svg('svg', {...size, 'role': 'img', 'aria-label': 'The ranks on cores and GPUs, as in the table below'}, shapes));
}

function placementView(ranks) {
  const row = rank => [rankName(rank), rank.host, rank.cpus, rank.numa, rank.mask, rank.gpu.slice(0, 12), rank.mps];
  return ranks.length > 0 && [
    html('h3', {}, 'Ranks on cores and GPUs'),
    note(
        '■ a core that the rank may run on, numbered by its first CPU. ● the GPU that it uses. ○ one that it only sees.'),
    paged(html('div'), [...groupBy(ranks, rank => rank.host)], ([host, own]) => nodePicture(host, own), 4),
    table([['', 'host', 'CPUs', 'NUMA', 'mask', 'GPU', 'MPS'], ...ranks.map(row)], 16),
  ];
}
