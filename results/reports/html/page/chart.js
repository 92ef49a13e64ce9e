// Line charts. A series has its own marker and dashes as well as its own colour.

const seriesMarkers = [
  'm-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0', 'm-3.2-3.2h6.4v6.4h-6.4z', 'm0-4.5 4.2 7.5h-8.4z',
  'm0-4.6 4.6 4.6-4.6 4.6-4.6-4.6z'
];
const seriesDashes = ['none', '7 3', '2 3', '9 3 2 3'];
const mostSeries = 2 * seriesMarkers.length;

/** The line through `places`, which are pixels; a null breaks it. */
function seriesLine(style, places, marked = places) {
  const stroke = `var(--series-${style})`;
  const line = places.map((place, i) => place ? `${places[i - 1] ? 'L' : 'M'}${place}` : '').join('');
  const markers = marked.filter(Boolean).map(place => `M${place}${seriesMarkers[style % 4]}`).join('');
  return [
    svg('path', {'d': line, stroke, 'fill': 'none', 'stroke-width': 1.6, 'stroke-dasharray': seriesDashes[style % 4]}),
    svg('path', {'d': markers, stroke, 'stroke-width': 1.4, 'fill': style < 4 ? stroke : 'var(--paper)'}),
  ];
}

function seriesKey(style) {
  return svg(
      'svg', {'width': 40, 'height': 12, 'aria-hidden': true},
      style >= 0 && seriesLine(style, [[0, 6], [40, 6]], [[20, 6]]));
}

function evenTicks(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = [1, 2, 5, 10].map(factor => factor * power).find(size => (high - low) / size <= 6);
  const ticks = [];
  for (let i = Math.ceil(low / step); i * step <= high; ++i) ticks.push(i * step);
  return ticks;
}

// A scale has ticks, and gives each value its share of the chart's height. Values must be positive.

function scaleFromZero(values) {
  const high = Math.max(...values) * 1.05;
  return {ticks: evenTicks(0, high), share: value => value / high};
}

/** It spans at least 40%, so that noise looks like noise. */
function logScale(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = Math.max((most / least) ** 0.05, Math.sqrt(1.4 * least / most));
  const [low, high] = [least / margin, most * margin];
  const round = [];
  for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); ++power)
    round.push(...(high / low < 1000 ? [1, 2, 5] : [1]).map(factor => factor * 10 ** power));
  const ticks = high / low < 8 ? evenTicks(low, high) : round.filter(tick => low <= tick && tick <= high);
  return {ticks, share: value => Math.log(value / low) / Math.log(high / low)};
}

/** `xTicks` are pairs of a place from `first` to `last` and a text. `draw` is given the way to pixels. */
function chart({label, width, height, first, last, xTicks, scale}, draw) {
  const [left, right, top, bottom] = [56, width - 36, 18, height - 24];
  const round = pixel => Math.round(pixel * 10) / 10;
  const x = place => round(left + 8 + (right - left - 8) * (last > first ? (place - first) / (last - first) : 0.5));
  const y = value => round(bottom - (bottom - top) * scale.share(value));
  return svg(
      'svg', {'viewBox': `0 0 ${width} ${height}`, 'role': 'img', 'aria-label': label},
      scale.ticks.map(
          tick =>
              [svg('path', {class: 'rule', d: `M${left} ${y(tick)}H${right}`}),
               svg('text', {'x': left - 5, 'y': y(tick) + 4, 'text-anchor': 'end'}, formatFigure(tick))]),
      svg('path', {class: 'rule', fill: 'none', d: `M${left} ${top}V${bottom}H${right}`}),
      xTicks.map(
          ([place, text]) =>
              [svg('path', {class: 'rule', d: `M${x(place)} ${bottom}v5`}),
               svg('text', {'x': x(place), 'y': height - 6, 'text-anchor': 'middle'}, text)]),
      draw({x, y, top, bottom}));
}

/** At most `count` of `items`, evenly spaced. */
function thinned(items, count) {
  return items.filter((_, i) => i % Math.ceil(items.length / count) === 0);
}

/** An unseen target that shows `text` under the pointer. */
function hoverSpot([cx, cy], text) {
  return svg('circle', {cx, cy, r: 6, fill: 'transparent'}, svg('title', {}, text));
}
