// Figures night by night, with the changes of software and nodes marked.

const trendState = {
  search: '',
  slowerOnly: false
};

/** One for each night, and null where there is none. */
function trendValues(trend) {
  let level = 0;
  return stored(trend.steps).map(step => step === null ? null : Math.exp((level += step) * data.trends.step));
}

/** The nights on which something changed or that were accepted, numbered from 1. */
function markedNights() {
  return data.trends.nights.map((night, place) => ({...night, place}))
      .filter(night => night.changes.length > 0 || night.accepted)
      .map((night, i) => ({
             ...night,
             number: i + 1,
             text: [...night.changes, ...(night.accepted ? ['accepted as the baseline'] : [])].join('; ')
           }));
}

function changeMarks(marks, {x, top, bottom}) {
  let numbered = -Infinity;
  return marks.map(({place, number, accepted, text}) => {
    // Where changes crowd, lines would hide the curve, so those without room for a number are ticks.
    const roomy = x(place) - numbered >= 22;
    if (roomy) numbered = x(place);
    return [
      svg('path',
          {class: accepted ? 'accepted' : 'change', d: `M${x(place)} ${top}V${roomy || accepted ? bottom : top + 8}`}),
      roomy && svg('text', {'x': x(place), 'y': top - 4, 'text-anchor': 'middle'}, number),
      hoverSpot([x(place), top - 4], `${number}: ${text}`),
    ];
  });
}

function trendChart(trend, marks) {
  const {nights} = data.trends;
  const values = trendValues(trend);
  const measured = values.filter(Boolean);
  const percent = Math.round(100 * (trend.drift - 1));
  const drift = percent === 0 ? 'level' : `${percent > 0 ? 'up' : 'down'} ${Math.abs(percent)}% from the first runs`;
  const reading = [trend.unit, `${trend.higher ? 'higher' : 'lower'} is better`, drift].filter(Boolean).join(', ');
  const caption = html(
      'figcaption', {}, html('b', {}, trend.name), ' ',
      trend.slower.some(night => nights[night].run === data.run) && badge('fail', '▼ slower in this run'),
      html('div', {}, breakable(trend.cell)),
      html('div', {class: 'quiet'}, stored(trend.hardware), html('br'), reading));
  if (measured.length === 0) return html('figure', {}, caption, note('No figure.'));
  const oneDay = new Set(nights.map(night => night.started.slice(0, 10))).size === 1;
  const frame = {
    label: `${trend.name} by night, from ${formatFigure(measured[0])} to ${formatFigure(measured.at(-1))}`,
    width: 440,
    height: 190,
    first: 0,
    last: nights.length - 1,
    scale: logScale(measured),
    xTicks: thinned(nights.map(({started}, i) => [i, oneDay ? started.slice(11, 19) : started.slice(0, 10)]), 4),
  };
  return html(
      'figure', {}, caption, chart(frame, scales => {
        const places = values.map((value, i) => value && [scales.x(i), scales.y(value)]);
        const marked = nights.length <= 40 ? places : places.filter((_, i) => !places[i - 1] && !places[i + 1]);
        const alarms = trend.slower.filter(i => places[i]).map(i => `M${places[i]}m0-4 5-9h-10z`);
        return [
          changeMarks(marks, scales),
          seriesLine(0, places, marked),
          svg('path', {class: 'alarm', d: alarms.join('')}),
          places.map(
              (place, i) => place && hoverSpot(place, `${nights[i].run}: ${formatFigure(values[i])} ${trend.unit}`)),
        ];
      }));
}

function trendsPart() {
  const {nights, series} = data.trends;
  if (series.length === 0) return null;
  const marks = markedNights();
  const lastAlarm = trend => trend.slower.at(-1) ?? -1;
  const worsening = trend => trend.higher ? 1 / trend.drift : trend.drift;
  const sorted = [...series].sort((a, b) => lastAlarm(b) - lastAlarm(a) || worsening(b) - worsening(a));
  const draw = () => {
    const shown = sorted.filter(
        trend => printing ||
            (matches(`${trend.cell} ${trend.name}`, trendState.search) &&
             (!trendState.slowerOnly || trend.slower.length > 0)));
    return shown.length === 0 ? note('No figure matches.') :
                                paged(html('div', {class: 'columns'}), shown, trend => trendChart(trend, marks), 6, 12);
  };
  return [
    html(
        'p', {},
        `${countOf(series.length, 'figure')} over ${
            countOf(nights.length, 'run')}, with those found slower first, then those that worsened most.  `,
        '▼ marks a run that was slower than its baseline. A dashed line is a change, and a solid one an accepted run.'),
    controlled(
        redraw =>
            [searchBox('Find', trendState, 'search', redraw),
             checkBox('Only those found slower', trendState, 'slowerOnly', redraw)],
        draw),
    table(
        [
          ['mark', 'started', 'run', 'what changed'],
          ...[...marks].reverse().map(({number, started, run, text}) => [number, started, run, text])
        ],
        10),
  ];
}
