// The page's data, and the periods that it is viewed in. Times are seconds since the epoch.

const DATA = JSON.parse(document.getElementById("data").textContent);
const HOUR = 3600;
const VIEW_DAYS = { day: 1, week: 7, month: 30 };

/** Rows in order of time, from the packed columns that data.py writes. */
function unpack({ steps, columns }) {
  let time = 0;
  const rows = steps.map((step) => ({ time: (time += step) }));
  for (const [name, { places, values }] of Object.entries(columns)) {
    rows.forEach((row, index) => (row[name] = values[places[index]]));
  }
  return rows;
}

const CHARGE = unpack(DATA.charge);
const BAND = unpack(DATA.band);
const SNAPSHOTS = unpack(DATA.snapshots);
const ACTIVITY = unpack(DATA.activity);
const PULSES = unpack(DATA.pulses);

/** The index of the first row at or after `time`. */
function indexAt(rows, time) {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows[middle].time < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The rows of a period, with `beyond` more on each side so that a line reaches the edge. */
function within(rows, { start, end }, beyond = 0) {
  return rows.slice(Math.max(0, indexAt(rows, start) - beyond), indexAt(rows, end) + beyond);
}

function daysWithin(days, { firstDay, lastDay }) {
  return days.filter(({ period }) => firstDay <= period && period <= lastDay);
}

function total(rows, name) {
  return rows.reduce((sum, row) => sum + row[name], 0);
}

/** The local day of a time, as "2026-03-02". */
function dayOf(time) {
  const date = new Date(time * 1000);
  const padded = (number, width) => String(number).padStart(width, "0");
  return `${padded(date.getFullYear(), 4)}-${padded(date.getMonth() + 1, 2)}-${padded(date.getDate(), 2)}`;
}

/** Local midnight, `offset` days after `day`. A day is not always 24 hours long. */
function midnight(day, offset = 0) {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + offset);
  return date.setHours(0) / 1000;
}

function periodOf(view, lastDay) {
  const start = midnight(lastDay, 1 - VIEW_DAYS[view]);
  return { view, start, end: midnight(lastDay, 1), firstDay: dayOf(start), lastDay };
}

/** Every day on which anything was recorded, in order. */
function recordedDays() {
  const days = new Set([...DATA.batteryDays, ...DATA.workDays].map(({ period }) => period));
  for (const rows of [BAND, SNAPSHOTS, PULSES]) {
    for (let index = 0; index < rows.length;) {
      const day = dayOf(rows[index].time);
      days.add(day);
      index = Math.max(index + 1, indexAt(rows, midnight(day, 1)));
    }
  }
  return [...days].sort();
}
