// srun against mpirun: cells that differ only in their launcher.

/** A bar from 1x: to the right for longer. The ends are 4 times either way. */
function ratioBar(ratio) {
  const length = 38 * Math.max(-2, Math.min(2, Math.log2(ratio)));
  return svg(
      'svg', {'class': 'ratio', 'width': 160, 'height': 16, 'aria-hidden': true},
      svg('rect', {x: 80 + Math.min(0, length), y: 4, width: Math.abs(length), height: 11, class: 'held'}),
      svg('path', {d: 'M80 0v16', stroke: 'currentColor'}));
}

function launcherPair({ids, detail}) {
  const {lines, placement, speeds, ratios, conclusion} = stored(detail);
  const bars = [`◂ ${placement[0][2]} faster, slower ▸`, ...ratios.map(ratioBar)];
  return html(
      'div', {class: 'card'}, html('h3', {}, cellLink(cellById(ids[0])), ' against ', cellLink(cellById(ids[1]))),
      paragraphs(conclusion), html('pre', {}, lines.join('\n')),
      table(speeds.map((row, i) => [...row.slice(0, 2), bars[i], ...row.slice(2)])), table(placement));
}

function launchersPart() {
  const pairs = [...data.launchers].sort((a, b) => b.widest - a.widest);
  return pairs.length > 0 && [
    note(`${countOf(pairs.length, 'pair')} of cells that differ only in the launcher, with the widest gap first.`),
    paged(html('div'), pairs, launcherPair, 3, 20),
  ];
}
