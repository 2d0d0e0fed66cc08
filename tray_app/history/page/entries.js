// The list of pulses and commits: the period's, or those that match the search.

const ENTRIES = [...COMMITS, ...PULSES].sort((one, other) => one.time - other.time);
const ENTRIES_AT_ONCE = 100;

function drawEntries(period, limit = ENTRIES_AT_ONCE) {
  const terms = termsOf(period.search);
  const searched = terms.length && !period.isNarrowed ? ENTRIES : within(ENTRIES, period);
  const found = ofProject(searched, period.project).filter((entry) => matches(entry, terms));
  const days = grouped(found.slice(-limit).reverse(), ({ time }) => dayOf(time));
  byId("scope").hidden = !terms.length;
  byId("found").textContent = foundInWords(found, terms.length > 0, period);
  byId("pulses").replaceChildren(
    ...days.flatMap((entries) => [
      dayHeading(entries[0].time),
      ...entries.map((entry) => entryOf(entry, terms)),
    ]),
  );
  if (limit === ENTRIES_AT_ONCE) byId("scroller").scrollTop = 0;
  byId("more").hidden = found.length <= limit;
  byId("more").onclick = () => {
    drawEntries(period, limit + ENTRIES_AT_ONCE);
    Object.assign(byId("pulses").querySelectorAll("article")[limit], { tabIndex: -1 }).focus();
  };
}

function matches(entry, terms) {
  const words = () => joined(entry.note, entry.subject, entry.label, PROJECTS[entry.project].name);
  return terms.every((term) => (entry.words ??= folded(words())).includes(term));
}

function foundInWords(found, searching, period) {
  const pulses = found.filter((entry) => "note" in entry).length;
  const counts = `${countOf(pulses, "pulse")} and ${countOf(found.length - pulses, "commit")}`;
  const unread = searching ? 0 : total(ofProject(daysWithin(WORK_DAYS, period), period.project), "commits");
  const cut = PROJECTS.filter(
    ({ gitFrom }, place) => (period.project ?? place) === place && period.firstDay < gitFrom,
  );
  const gitFrom = cut
    .map((each) => each.gitFrom)
    .sort()
    .at(-1);
  return [
    ENTRIES.length
      ? `${counts} ${searching ? "found" : "in this period"}.`
      : "None yet. Choose Log pulse in the lamp’s menu to note what you are doing.",
    unread && `The lamp also counted ${countOf(unread, "commit")} that git did not list.`,
    gitFrom && `Commits from before ${asFullDate(midnight(gitFrom))} are not all listed.`,
    DATA.pulsesLeftOut &&
      `${countOf(DATA.pulsesLeftOut, "older pulse")} did not fit here; tidelamp log has them all.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** It leads to the whole of that day, so it ends the search. */
function dayHeading(time) {
  const href = addressOf({ view: "day", day: dayOf(time), search: "", narrowed: "" });
  return element("h3", {}, element("a", { id: `day-${dayOf(time)}`, href }, asFullDate(time)));
}

function entryOf(entry, terms) {
  const [isPulse, text] = ["note" in entry, entry.note ?? entry.subject];
  const bare = entry.after ? `After “${entry.after}”` : isPulse ? "No note" : "No subject";
  const about = joined(PROJECTS[entry.project].name, isPulse ? asReading(entry) || "pulse" : "commit");
  return element(
    "article",
    { className: isPulse ? "pulse" : "commit" },
    element("time", {}, asClock(entry.time)),
    text ? element("p", {}, ...highlighted(text, terms)) : element("p", { className: "bare" }, bare),
    element("small", {}, projectKey(entry.project), about),
  );
}
