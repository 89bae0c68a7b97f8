// Draws the job: from the data in this file if it is a report, and otherwise from the master, polled.

const POLL_MILLIS = 2000;
const MOST_EVENTS = 6000;
const HEADLINES = ["logloss", "rmse", "auc", "accuracy", "inertia", "reconstructionError"];
const saved = JSON.parse(byId("data").textContent);
let job = saved?.job;
let events = saved?.events ?? [];

/** Relative to the page, also where the proxy was asked for it without the last slash. */
function ask(route) {
  const url = location.pathname.replace(/\/?$/, "/") + route;
  // The proxy redirects once the job has ended.
  return fetch(url, { redirect: "manual", signal: AbortSignal.timeout(30_000) });
}

const logs = {
  has: (task) => (saved ? Object.hasOwn(saved.logs, task.name) : task.agentPid != null),
  async show(name) {
    const read = () =>
      ask(`api/log?task=${encodeURIComponent(name)}`).then((reply) => reply.text());
    showText(
      `The end of the log of ${name}`,
      saved ? saved.logs[name] : await read().catch(() => "The master does not answer."),
    );
    byId("dialog-text").scrollTop = byId("dialog-text").scrollHeight;
  },
};

function draw() {
  const { identity, overview, summary } = job;
  const { status, recoveries, checkpoints } = overview;
  const percent = `${Math.floor(100 * status.progress)}%`;
  const measurable = status.epochs > 0 || status.progress > 0;
  document.title = `${summary || !measurable ? status.state : percent} · ${identity.name}`;
  say("name", identity.name);
  say("state", status.state);
  byId("state").className = `pill ${status.state}`;
  const doing = summary ? `ended ${moment(overview.time)}` : status.activity;
  const master = status.master.attempt > 1 ? [`master ${status.master.attempt}`] : [];
  say("byline", [doing, status.application, identity.user, ...master].join(" · "));
  byId("progress").hidden = !measurable;
  byId("progress").value = status.progress;
  define("figures", [...(measurable && !summary ? [["Progress", percent]] : []), ...figures(job)]);
  say("cause", summary?.diagnostics ?? "");
  say("waits", status.waitingFor.join("\n"));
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
      .map(({ step, path }) => [`step ${whole(step)}`, path.split("/").at(-1)]),
  );
  drawTraining(overview);
  const command = identity.command.length ? [["command", identity.command.join(" ")]] : [];
  const sha = summary?.modelSha256 ? [["model SHA-256", summary.modelSha256]] : [];
  define("settings", [...command, ...Object.entries(identity.settings), ...sha]);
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
  const { status, past, secondsLeft } = overview;
  const last = (curve) => past.curves[curve]?.at(-1).value;
  const measures = summary?.validation
    ? numbersIn(summary.validation)
        .filter(([name]) => HEADLINES.includes(name))
        .map(([name, value]) => [MEASURES[name], value, measure])
    : [["Validation loss", last("validation"), measure]];
  const running = status.tasks.filter((task) => task.state === "RUNNING").length;
  return [
    ["Time left", secondsLeft, duration],
    [summary ? "Took" : "Elapsed", (overview.time - past.began) / 1e3, duration],
    ["Epoch", status.epoch || null, (epoch) => `${whole(epoch)} of ${whole(status.epochs)}`],
    ["Step", (!status.epochs && status.step) || null, whole],
    ["Rows a second", (summary ?? overview).rowsPerSecond || null, compact],
    ["Training loss", last("loss"), measure],
    ...measures,
    ["A constant's log loss", overview.training?.constant?.logloss, measure],
    ["A constant's RMSE", overview.training?.constant?.rmse, measure],
    ["Best epoch", overview.training?.bestEpoch, whole],
    ...Object.entries(status.metrics)
      .slice(0, 6)
      .map(([name, value]) => [name, value, measure]),
    [
      "Tasks running",
      summary ? null : running,
      (n) => `${whole(n)} of ${whole(status.tasks.length)}`,
    ],
    ["Faults", overview.recoveries.length, whole],
    ["Bad rows", summary?.badRows || null, whole],
    ["Lines that are no rows", summary?.skippedLines || null, whole],
  ]
    .filter(([, value]) => value != null)
    .map(([name, value, spell]) => [name, spell(value)]);
}

async function poll() {
  const json = (route) => ask(route).then((reply) => reply.json());
  const answers = await Promise.all([
    json("api/job"),
    json(`api/events?after=${events.at(-1)?.time ?? 0}`),
  ]).catch(() => null);
  // A large job's answer is large, so it is asked for less often.
  setTimeout(poll, POLL_MILLIS + 4 * (job?.overview.status.tasks.length ?? 0));
  if (answers) {
    job = answers[0];
    events = events.concat(answers[1]);
    const surplus = events
      .filter((event) => ["OUTPUT", "CHECKPOINT"].includes(event.type))
      .slice(0, -MOST_EVENTS / 2);
    const dropped = new Set(surplus);
    events = events.filter((event) => !dropped.has(event)).slice(-MOST_EVENTS);
    say("silence", "");
    draw();
  } else {
    const report = job
      ? ` This is how it stood at ${clock(job.overview.time)}. An ended job leaves report.html in ${job.identity.settings["--output"]}.`
      : "";
    say(
      "silence",
      `The master does not answer: the job has ended, or its master is being replaced.${report}`,
    );
  }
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
if (saved) draw();
else poll();
