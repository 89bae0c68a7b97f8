// The curves, on one axis of time, with the job's events marked on them.

const MARKS = {
  CHECKPOINT: "--quiet",
  RESCALE: "--warn",
  RESTORE: "--warn",
  MASTER: "--bad",
  FAILURE: "--bad",
};
const TICK_SECONDS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 10800, 21600, 86400, 604800];
const CHART_HEIGHT = 200;
const plots = new Map();
let marks = [];
let timeRange = [0, 1];

const colour = (name) => () => getComputedStyle(document.documentElement).getPropertyValue(name);

function drawCharts({ past, time }, events) {
  const { loss, validation, rowsPerSecond } = past.curves;
  const wanted = [
    {
      key: "loss",
      title: "Loss",
      lines: [
        ["training", loss, "--blue"],
        ["validation", validation, "--teal"],
      ],
    },
    {
      key: "rate",
      title: "Rows a second",
      fromZero: true,
      lines: [["rows", rowsPerSecond, "--blue"]],
    },
    ...Object.entries(past.reported).map(([name, points]) => ({
      key: `reported ${name}`,
      title: name,
      lines: [["reported", points, "--blue"]],
    })),
  ].filter((chart) => chart.lines.some(([, points]) => points?.length));
  marks = Object.keys(MARKS).flatMap((type) => events.filter((event) => event.type === type));
  const starts = wanted.flatMap((chart) =>
    chart.lines.map(([, points]) => points?.[0]?.time ?? time),
  );
  timeRange = [Math.min(time - 5000, ...starts) / 1e3, time / 1e3];
  byId("curves").hidden = !wanted.length;
  for (const chart of wanted) {
    if (!plots.has(chart.key)) plots.set(chart.key, newPlot(chart));
    const table = ([, points = []]) => [
      points.map((p) => p.time / 1e3),
      points.map((p) => p.value),
    ];
    plots.get(chart.key).setData(uPlot.join(chart.lines.map(table)));
  }
}

function newPlot({ title, lines, fromZero }) {
  const holder = element("div", { role: "img", ariaLabel: title });
  byId("charts").append(element("div", { className: "card" }, element("h3", {}, title), holder));
  const axis = {
    stroke: colour("--quiet"),
    grid: { stroke: colour("--line"), width: 1 },
    ticks: { show: false },
  };
  const label = (seconds, step) =>
    step >= 86400
      ? new Date(seconds * 1e3).toLocaleDateString("en-GB")
      : clock(seconds * 1e3).slice(0, step >= 60 ? 5 : 8);
  const plot = new uPlot(
    {
      width: holder.clientWidth,
      height: CHART_HEIGHT,
      padding: [12, 24, 0, 0],
      cursor: { y: false, drag: { x: false }, sync: { key: "time" } },
      scales: {
        x: { range: () => timeRange },
        y: fromZero ? { range: (_, _low, high) => [0, 1.1 * high || 1] } : {},
      },
      axes: [
        {
          ...axis,
          grid: { show: false },
          size: 28,
          space: 90,
          incrs: TICK_SECONDS,
          values: (_, ticks, _axis, _space, step) => ticks.map((t) => label(t, step)),
        },
        { ...axis, size: 56, values: (_, ticks) => ticks.map(measure) },
      ],
      series: [
        { label: "at", value: (_, seconds) => (seconds == null ? "–" : clock(seconds * 1e3)) },
        ...lines.map(([name, , tone]) => ({
          label: name,
          stroke: colour(tone),
          width: 2,
          spanGaps: true,
          points: {
            show: (self, line) => self.data[line].filter((v) => v != null).length < 3,
            size: 7,
          },
          value: (_, value) => (value == null ? "–" : measure(value)),
        })),
      ],
      hooks: { draw: [drawMarks] },
    },
    null,
    holder,
  );
  followWidth(plot, holder);
  return plot;
}

function followWidth(plot, holder) {
  new ResizeObserver(() =>
    requestAnimationFrame(() => plot.setSize({ width: holder.clientWidth, height: plot.height })),
  ).observe(holder);
}

/**
 * Draws a checkpoint as a tick on the axis, and any other event as a line across the chart. When
 * there are many other events, they too become ticks.
 */
function drawMarks(plot) {
  const { ctx, bbox } = plot;
  const crowded = marks.filter((event) => event.type !== "CHECKPOINT").length > 30;
  const tones = Object.fromEntries(
    Object.entries(MARKS).map(([type, name]) => [type, colour(name)()]),
  );
  ctx.save();
  for (const { type, time } of marks) {
    const height =
      type === "CHECKPOINT" ? 5 * devicePixelRatio : crowded ? 14 * devicePixelRatio : bbox.height;
    ctx.fillStyle = tones[type];
    ctx.fillRect(
      Math.round(plot.valToPos(time / 1e3, "x", true)),
      bbox.top + bbox.height - height,
      devicePixelRatio,
      height,
    );
  }
  ctx.restore();
}
