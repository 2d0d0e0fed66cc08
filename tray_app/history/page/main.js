// Which period is shown. It lives in the address, as #week/2026-03-02, so Back and Reload work.

const DAYS = recordedDays();
const LATEST_DAY = DAYS.findLast((day) => day <= dayOf(DATA.now)) ?? DAYS[0];
const SHORTCUTS = {
  d: "view-day",
  w: "view-week",
  m: "view-month",
  l: "latest",
  t: "theme",
  arrowleft: "earlier",
  arrowright: "later",
};

function shownPeriod() {
  const [, view = "day", day] = location.hash.match(/^#(day|week|month)(?:\/(\d{4}-\d\d-\d\d))?$/) ?? [];
  return periodOf(view, Number.isNaN(midnight(day)) ? LATEST_DAY : day);
}

function show(view, day) {
  location.hash = `${view}/${day}`;
}

/** The last day of the nearest period on that side that has anything in it. */
function neighbour({ view, firstDay, lastDay }, later) {
  if (!later) return DAYS.findLast((day) => day < firstDay);
  const next = DAYS.find((day) => day > lastDay);
  const reach = next && dayOf(midnight(next, VIEW_DAYS[view] - 1));
  return next && DAYS.findLast((day) => day <= reach);
}

function draw() {
  const period = shownPeriod();
  byId("title").textContent = asPeriod(period);
  byId("date").value = period.lastDay;
  for (const view of Object.keys(VIEW_DAYS)) {
    byId(`view-${view}`).setAttribute("aria-pressed", view === period.view);
  }
  byId("earlier").disabled = !neighbour(period, false);
  byId("later").disabled = !neighbour(period, true);
  drawFigures([...batteryFigures(period), ...pulseFigures(period), ...agentFigures(period)]);
  drawPulses(period);
  drawCharts();
}

function drawFigures(figures) {
  const tile = ([name, value, detail]) =>
    element(
      "div",
      {},
      element("dt", {}, name),
      element("dd", {}, value ?? "–", element("small", {}, detail)),
    );
  byId("figures").replaceChildren(...figures.map(tile));
}

function drawCharts() {
  if (!DAYS.length) return;
  const period = busyPart(shownPeriod());
  for (const drawOne of [drawCharge, drawBand, drawCoherence, drawAgents, drawMonths]) drawOne(period);
}

/** A day without the empty hours at either end. */
function busyPart(period) {
  if (period.view !== "day" || !hasAllDetail(period)) return period;
  const edges = [CHARGE, BAND, SNAPSHOTS, ACTIVITY, PULSES].flatMap((rows) => {
    const own = within(rows, period);
    return own.length ? [own[0].time, own.at(-1).time + (own.at(-1).seconds ?? 0)] : [];
  });
  if (!edges.length) return period;
  const hourBefore = (time) => time - ((time - period.start) % HOUR);
  return {
    ...period,
    start: Math.max(period.start, hourBefore(Math.min(...edges) - HOUR / 2)),
    end: Math.min(period.end, hourBefore(Math.max(...edges) + (3 * HOUR) / 2)),
  };
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").setAttribute("aria-pressed", dark);
}

function onKey(event) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target instanceof HTMLInputElement) {
    if (event.key === "Escape") event.target.blur();
  } else if (event.key === "/") {
    event.preventDefault();
    byId("search").focus();
  } else {
    byId(SHORTCUTS[event.key.toLowerCase()])?.click();
  }
}

function startThemes() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const change = (dark) => {
    setTheme(dark);
    drawCharts();
  };
  setTheme(system.matches);
  system.onchange = () => change(system.matches);
  byId("theme").onclick = () => change(document.documentElement.dataset.theme !== "dark");
}

function startHistory() {
  const step = (later) => {
    const [period, day] = [shownPeriod(), neighbour(shownPeriod(), later)];
    if (day) show(period.view, day);
  };
  for (const view of Object.keys(VIEW_DAYS))
    byId(`view-${view}`).onclick = () => show(view, shownPeriod().lastDay);
  byId("earlier").onclick = () => step(false);
  byId("later").onclick = () => step(true);
  byId("latest").onclick = () => show(shownPeriod().view, LATEST_DAY);
  byId("date").onchange = ({ target }) =>
    target.value && target.validity.valid && show(shownPeriod().view, target.value);
  Object.assign(byId("date"), { min: DAYS[0], max: DAYS.at(-1) });
  byId("search").oninput = () => drawPulses(shownPeriod());
  byId("history").hidden = byId("navigation").hidden = false;
  addEventListener("hashchange", draw);
  addEventListener("resize", drawCharts);
  addEventListener("keydown", onKey);
  draw();
}

startThemes();
byId("subtitle").textContent = `${DAYS.length ? "Tidelamp history, as" : "As"} of ${asMoment(DATA.now)}`;
if (DAYS.length) startHistory();
else byId("welcome").hidden = false;
