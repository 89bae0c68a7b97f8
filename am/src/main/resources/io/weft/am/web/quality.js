// How good the model is: its measures, beside those of a second model if there is one, its
// calibration and its confusion matrix.

const MEASURES = {
  rows: "Rows",
  logloss: "Validation log loss",
  rmse: "Validation RMSE",
  auc: "AUC",
  accuracy: "Accuracy",
  prAuc: "PR-AUC",
  groupAuc: "Mean AUC within groups",
  groups: "Groups with both classes",
  mae: "MAE",
  r2: "R²",
  predicted: "Predicted rate",
  observed: "Observed rate",
  inertia: "Inertia",
  reconstructionError: "Reconstruction error",
};
const COUNTS = ["rows", "groups"];
const MOST_CLASSES_DRAWN = 40;
const TONES = ["--blue", "--teal"];

/** The measures that are one number. */
function numbersIn(validation) {
  const { predicted, observed } = validation.calibration ?? {};
  return Object.entries({ ...validation, predicted, observed }).filter(
    ([, value]) => typeof value === "number",
  );
}

/** Draws once, since only an ended job has its measures. */
function drawQuality(summary) {
  if (!summary?.validation || !byId("quality").hidden) return;
  byId("quality").hidden = false;
  const models = summary.against
    ? [
        ["--model-dir", summary.validation],
        ["--against", summary.against.validation],
      ]
    : [["model", summary.validation]];
  say("better", summary.against ? `The better model, by its loss: ${summary.better}` : "");
  drawMeasures(models);
  if (summary.validation.calibration) drawCalibration(models);
  for (const [name, { confusion }] of models) {
    if (confusion) drawConfusion(models.length > 1 ? `, ${name}` : "", confusion);
  }
}

function addCard(title, ...children) {
  byId("measures").append(
    element("div", { className: "card scroll" }, element("h3", {}, title), ...children),
  );
}

function grid(heads, rows) {
  const head = (text, scope) => element("th", { scope }, text);
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...heads.map((text) => head(text, "col")))),
    element(
      "tbody",
      {},
      ...rows.map(([name, ...cells]) => element("tr", {}, head(name, "row"), ...cells)),
    ),
  );
}

function drawMeasures(models) {
  const numbers = models.map(([, validation]) => new Map(numbersIn(validation)));
  const spell = (name, value) =>
    value == null ? "–" : COUNTS.includes(name) ? whole(value) : `${+value.toPrecision(6)}`;
  addCard(
    "Measures",
    grid(
      ["", ...models.map(([name]) => name)],
      [...numbers[0].keys()].map((name) => [
        MEASURES[name] ?? name,
        ...numbers.map((all) => element("td", {}, spell(name, all.get(name)))),
      ]),
    ),
  );
}

function drawCalibration(models) {
  const holder = element("div", { role: "img", ariaLabel: "Calibration by decile" });
  addCard("Calibration: the observed rate against the predicted, by decile", holder);
  const lines = models.map(([, { calibration }]) => [
    calibration.deciles.map((decile) => decile.predicted),
    calibration.deciles.map((decile) => decile.observed),
  ]);
  const highest = Math.min(1, 1.05 * Math.max(...lines.flat(2))) || 1;
  const axis = {
    stroke: colour("--quiet"),
    grid: { stroke: colour("--line"), width: 1 },
    ticks: { show: false },
    values: (_, ticks) => ticks.map(measure),
  };
  const value = (_, rate) => (rate == null ? "–" : measure(rate));
  const plot = new uPlot(
    {
      width: holder.clientWidth,
      height: CHART_HEIGHT + 40,
      padding: [12, 24, 0, 0],
      cursor: { y: false, drag: { x: false } },
      scales: { x: { time: false, range: [0, highest] }, y: { range: [0, highest] } },
      axes: [
        { ...axis, size: 28 },
        { ...axis, size: 56 },
      ],
      series: [
        { label: "predicted", value },
        {
          label: "ideal",
          stroke: colour("--quiet"),
          dash: [4, 4],
          spanGaps: true,
          points: { show: false },
          value,
        },
        ...models.map(([name], at) => ({
          label: models.length > 1 ? name : "observed",
          stroke: colour(TONES[at]),
          width: 2,
          spanGaps: true,
          points: { show: true, size: 7 },
          value,
        })),
      ],
    },
    uPlot.join([
      [
        [0, highest],
        [0, highest],
      ],
      ...lines,
    ]),
    holder,
  );
  followWidth(plot, holder);
}

/** A cell is shaded by its share of its row, so that a rare class shows as well as a common one. */
function drawConfusion(whose, { classes, matrix }) {
  const title = `Confusion${whose}: true classes down, predicted across`;
  if (classes.length > MOST_CLASSES_DRAWN) {
    addCard(title, `${whole(classes.length)} classes are too many to draw. See summary.json.`);
    return;
  }
  const rows = matrix.map((weights, row) => {
    const all = weights.reduce((sum, weight) => sum + weight, 0) || 1;
    const cells = weights.map((weight, column) => {
      const cell = element("td", {}, measure(weight));
      const tone = column === row ? "--good" : "--bad";
      cell.style.background = `color-mix(in srgb, var(${tone}) ${(70 * weight) / all}%, transparent)`;
      return cell;
    });
    return [classes[row], ...cells];
  });
  addCard(title, grid(["", ...classes], rows));
}
