// Draws the job as news.js has it.

const HEADLINES = ["logloss", "rmse", "auc", "accuracy", "inertia", "reconstructionError"];
const ENDED = ["SUCCEEDED", "FAILED", "STOPPED", "KILLED"];

function draw() {
  const { identity, overview, summary } = job;
  const { status, recoveries, checkpoints } = overview;
  const percent = `${Math.floor(100 * status.progress)}%`;
  const measurable = status.epochs > 0 || status.totalSteps != null || status.progress > 0;
  const state = isStale ? "UNKNOWN" : (summary ?? status).state;
  document.title = `${summary || isStale || !measurable ? state : percent} · ${identity.name}`;
  say("name", identity.name);
  say("state", state);
  byId("state").className = `pill ${state}`;
  // The master of a job that was killed never saw it end.
  const hasEnded = ENDED.includes(status.state);
  const doing = hasEnded
    ? `ended ${moment(overview.time)}`
    : summary || isStale
      ? `as of ${moment(overview.time)}`
      : status.activity;
  const master = status.master.attempt > 1 ? [`master ${status.master.attempt}`] : [];
  say("byline", [doing, status.application, identity.user, ...master].join(" · "));
  byId("progress").hidden = !measurable;
  byId("progress").value = status.progress;
  define("figures", [...(measurable && !summary ? [["Progress", percent]] : []), ...figures(job)]);
  drawCause(
    summary
      ? summary.diagnostics
      : hasEnded && status.state !== "SUCCEEDED"
        ? status.activity
        : latestFailure(),
  );
  drawReportLink();
  say("warnings", !hasEnded && (summary || isStale) ? "" : status.warnings.join("\n"));
  say("waits", summary ? "" : status.waitingFor.join("\n"));
  const overdue = status.overdueCheckpoint;
  say(
    "overdue",
    overdue
      ? `A checkpoint is overdue: it was begun ${duration(overdue.seconds)} ago, and ${overdue.reason}.`
      : "",
  );

  drawQuality(summary);
  drawCharts(overview, events);
  drawTasks(job, events, logs);
  drawEvents(events);

  byId("recoveries-section").hidden = !recoveries.length;
  const stall = (millis) =>
    millis
      ? `; training stood still for ${millis < 1000 ? `${millis} ms` : duration(millis / 1e3)}`
      : "";
  define(
    "recoveries",
    recoveries
      .slice(-10)
      .reverse()
      .map((r) => [r.task, r.cause + stall(r.stalledMillis)]),
  );
  byId("checkpoints-section").hidden = !checkpoints.length;
  define(
    "checkpoints",
    checkpoints
      .slice(0, 10)
      .map(({ step, path, isVersion }) => [
        `${isVersion ? "version" : "step"} ${whole(step)}`,
        path.split("/").at(-1),
      ]),
  );
  drawTraining(overview);
  const command = identity.command.length ? [["command", identity.command.join(" ")]] : [];
  const sha = summary?.modelSha256 ? [["model SHA-256", summary.modelSha256]] : [];
  define("settings", [...command, ...Object.entries(identity.settings), ...sha]);
}

/** The first line says what happened, and the rest is mostly a traceback. */
function drawCause(text) {
  const [headline, ...rest] = text.split("\n");
  byId("cause").hidden = !text;
  say("cause-headline", headline);
  say("traceback", rest.join("\n"));
}

/** That of a task, for as long as the job has not come back from it. */
function latestFailure() {
  const last = events.findLast((event) => !["OUTPUT", "WARNING", "THREADS"].includes(event.type));
  return job.overview.status.state === "RECOVERING" && last?.type === "FAILURE" ? last.message : "";
}

function drawReportLink() {
  const report = !saved && (job.summary || isStale) ? job.report : null;
  byId("report").hidden = !report;
  say("report-path", report ? `The job's report is ${report.path}.` : "");
  byId("report-link").hidden = !report?.url;
  if (report?.url) byId("report-link").href = report.url;
}

function drawTraining({ training, past }) {
  const section = (id, pairs) => {
    byId(`${id}-section`).hidden = !pairs.length;
    define(id, pairs);
  };
  const named = ({ names, count: all }) =>
    names.join(", ") + (all > names.length ? ` and ${whole(all - names.length)} more` : "");
  section(
    "features",
    (training?.columns ?? []).map((made) => [`${made.type}: ${made.features}`, named(made)]),
  );
  section(
    "resolved",
    Object.entries(training?.settings ?? {}).map(([name, value]) => [`--${name}`, value]),
  );
  section(
    "phases",
    Object.entries(past.phases).map(([name, millis]) => [name, duration(millis / 1e3)]),
  );
}

function figures({ overview, summary }) {
  const { status, past, secondsLeft, reportedAt } = overview;
  const isLive = !summary && !isStale;
  const last = (curve) => past.curves[curve]?.at(-1).value;
  const measures = summary?.validation
    ? numbersIn(summary.validation)
        .filter(([name]) => HEADLINES.includes(name))
        .map(([name, value]) => [MEASURES[name], value, measure])
    : [["Validation loss", last("validation"), measure]];
  const running = status.tasks.filter(
    (task) => task.state === "RUNNING" && !overview.tasks[task.name].silentSeconds,
  ).length;
  return [
    ["Time left", isLive ? secondsLeft : null, duration],
    [summary ? "Took" : "Elapsed", (overview.time - past.began) / 1e3, duration],
    ["Epoch", status.epoch || null, (epoch) => `${whole(epoch)} of ${whole(status.epochs)}`],
    [
      "Step",
      (!status.epochs && status.step) || null,
      (step) => whole(step) + (status.totalSteps ? ` of ${whole(status.totalSteps)}` : ""),
    ],
    [
      "Last report",
      isLive && reportedAt ? (overview.time - reportedAt) / 1e3 : null,
      (age) => `${duration(Math.max(0, Math.round(age)))} ago`,
    ],
    ["Rows a second", (summary ?? (isLive ? overview : {})).rowsPerSecond || null, compact],
    [
      "Training loss",
      !status.epochs ? null : isLive && !ENDED.includes(status.state) ? last("loss") : status.loss,
      measure,
    ],
    ...measures,
    ["A constant's log loss", overview.training?.constant?.logloss, measure],
    ["A constant's RMSE", overview.training?.constant?.rmse, measure],
    ["Best epoch", overview.training?.bestEpoch, whole],
    ...Object.entries(overview.notFinite).map(([name, value]) => [name, value, String]),
    ...Object.entries(status.metrics)
      .slice(0, 12)
      .map(([name, value]) => [name, value, measure]),
    [
      "Tasks running",
      isLive ? running : null,
      (n) => `${whole(n)} of ${whole(status.tasks.length)}`,
    ],
    ["Faults", overview.recoveries.length, whole],
    ["Bad rows", summary?.badRows || null, whole],
    ["Lines that are no rows", summary?.skippedLines || null, whole],
  ]
    .filter(([, value]) => value != null)
    .map(([name, value, spell]) => [name, spell(value)]);
}

byId("filter").oninput = byId("routine").onchange = () => job && draw();
byId("more-tasks").onclick = () => {
  tasksShown *= 4;
  draw();
};
byId("more-events").onclick = () => {
  eventsShown *= 4;
  draw();
};
