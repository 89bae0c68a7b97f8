// Gets the job: from the data in this file if it is a report, and otherwise from the master, polled.

const POLL_MILLIS = 2000;
const MOST_EVENTS = 6000;
const saved = JSON.parse(byId("data").textContent);
let job = saved?.job;
let events = saved?.events ?? [];

/** Whether `job` is only how things last stood, and its present state is not known. */
let isStale = false;
let heardAt = Date.now();
let askedAt = null;

/** Relative to the page, also where the proxy was asked for it without the last slash. */
function ask(route) {
  const url = location.pathname.replace(/\/?$/, "/") + route;
  // The proxy redirects while the job has no master.
  return fetch(url, { redirect: "manual", signal: AbortSignal.timeout(30_000) });
}

const logs = {
  lastRead: new Map(Object.entries(saved?.logs ?? {})),
  has: (task) => logs.lastRead.has(task.name) || (!saved && task.agentPid != null),
  async show(name) {
    const title = `The end of the log of ${name}`;
    const show = (text) => {
      showText(title, text);
      byId("dialog-text").scrollTop = byId("dialog-text").scrollHeight;
    };
    if (saved) return show(logs.lastRead.get(name));
    show("Asking the master…");
    const reply = await ask(`api/log?task=${encodeURIComponent(name)}`).catch(() => null);
    const text = reply?.headers.get("Content-Type")?.startsWith("text/plain")
      ? await reply.text()
      : "";
    if (reply?.ok && text) logs.lastRead.set(name, text);
    if (!byId("dialog").open || byId("dialog-title").textContent !== title) return;
    const why =
      text ||
      (job.summary
        ? "The job has ended. Its report has the end of each log."
        : "The master does not answer.");
    const earlier = logs.lastRead.has(name)
      ? `${logs.lastRead.get(name)}\n\nThis was read earlier. `
      : "";
    show(reply?.ok && text ? text : earlier + why);
  },
};

/** A large job's answer is large, so it is asked for less often. */
const pollMillis = () => POLL_MILLIS + 4 * (job?.overview.status.tasks.length ?? 0);

async function poll() {
  const json = (route) => ask(route).then((reply) => reply.json());
  askedAt = Date.now();
  const answers = await Promise.all([
    json("api/job"),
    json(`api/events?after=${events.at(-1)?.time ?? 0}`),
  ]).catch(() => null);
  askedAt = null;
  if (answers) {
    job = answers[0];
    heardAt = Date.now();
    events = events.concat(answers[1]);
    const surplus = events
      .filter((event) => ["OUTPUT", "CHECKPOINT"].includes(event.type))
      .slice(0, -MOST_EVENTS / 2);
    const dropped = new Set(surplus);
    events = events.filter((event) => !dropped.has(event)).slice(-MOST_EVENTS);
  } else if (job) {
    job.summary = await endFromYarn();
  }
  if (!job?.summary) setTimeout(poll, pollMillis());
  showNews(!answers && !job?.summary);
}

/**
 * How the job ended, if it has. A master that was killed cannot say. The ResourceManager can, unless
 * the proxy runs apart from it.
 */
async function endFromYarn() {
  const url = `${location.pathname.replace(/\/proxy\/.*/, "")}/ws/v1/cluster/apps/${job.overview.status.application}`;
  const app = await fetch(url, {
    headers: { Accept: "application/json" },
    signal: AbortSignal.timeout(5000),
  })
    .then((reply) => reply.json())
    .then((answer) => answer.app)
    .catch(() => null);
  if (!["FINISHED", "FAILED", "KILLED"].includes(app?.state)) return null;
  const state =
    app.state === "FINISHED" && app.finalStatus === "KILLED" ? "STOPPED" : app.finalStatus;
  const path = app.diagnostics?.match(/^Report: (.*)$/m)?.[1];
  if (path && path !== job.report?.path) job.report = { path };
  job.report ??= state === "KILLED" ? null : { path: `in ${job.identity.settings["--output"]}` };
  return { state, diagnostics: state === "SUCCEEDED" ? "" : (app.diagnostics ?? "") };
}

function showNews(isSilent) {
  isStale = isSilent;
  const age = duration(Math.round((Date.now() - heardAt) / 1e3));
  const stood = job ? ` This is how the job stood ${age} ago, at ${clock(job.overview.time)}.` : "";
  if (isSilent) {
    say(
      "silence",
      `The master does not answer: it is frozen or being replaced, or the job has ended.${stood}`,
    );
  } else {
    say(
      "silence",
      job.summary && !ENDED.includes(job.overview.status.state)
        ? `The figures here are those of ${clock(job.overview.time)}, before the job ended.`
        : "",
    );
  }
  if (job) draw();
}

/** A frozen master leaves a request unanswered, so no failure tells of it. */
function watchSilence() {
  if (!job?.summary && (isStale || (askedAt && Date.now() - askedAt > 2 * pollMillis())))
    showNews(true);
}

if (saved) {
  job.summary ??= JSON.parse(byId("end").textContent || "null");
  isStale = !job.summary;
  say(
    "silence",
    isStale
      ? `This report was saved at ${moment(job.overview.time)}, while the job ran. If the job runs no longer, it was killed or lost its master soon after. "weft status ${job.overview.status.application}" tells which.`
      : "",
  );
  draw();
} else {
  poll();
  setInterval(watchSilence, 1000);
}
