// The list of pulses and commits: the period's, or those that match the search.

const ENTRIES = [...COMMITS, ...PULSES].sort((one, other) => one.time - other.time);
const ENTRIES_AT_ONCE = 100;

/** The second argument says how far the list is unrolled and scrolled, for when Back returns to it. */
function drawEntries(period, { limit = ENTRIES_AT_ONCE, scrolled = 0 } = {}) {
  const terms = termsOf(period.search);
  const searched = terms.length && !period.isNarrowed ? ENTRIES : within(ENTRIES, period);
  const found = ofProject(searched, period.project).filter((entry) => matches(entry, terms));
  const days = grouped(found.slice(-limit).reverse(), ({ time }) => dayOf(time));
  byId("scope").hidden = !terms.length;
  const elsewhere = terms.length && !found.length ? ENTRIES.filter((entry) => matches(entry, terms)) : [];
  byId("found").textContent = foundInWords(found, elsewhere, terms.length > 0, period);
  Object.assign(byId("widen"), { hidden: !elsewhere.length, href: addressOf({ project: "", narrowed: "" }) });
  byId("pulses").replaceChildren(
    ...days.flatMap((entries) => [
      dayHeading(entries[0].time),
      ...entries.map((entry) => entryOf(entry, terms)),
    ]),
  );
  byId("more").hidden = found.length <= limit;
  byId("scroller").scrollTop = scrolled;
  keepPlace = () => history.replaceState({ limit, scrolled: byId("scroller").scrollTop }, "");
  byId("more").onclick = () => {
    drawEntries(period, { limit: limit + ENTRIES_AT_ONCE, scrolled: byId("scroller").scrollTop });
    Object.assign(byId("pulses").querySelectorAll("article")[limit], { tabIndex: -1 }).focus();
  };
}

function matches(entry, terms) {
  const words = () => joined(entry.note, entry.subject, entry.label, PROJECTS[entry.project].name);
  return terms.every((term) => (entry.words ??= folded(words())).includes(term));
}

function foundInWords(found, elsewhere, searching, period) {
  const pulses = found.filter((entry) => "note" in entry).length;
  const counts = `${countOf(pulses, "pulse")} and ${countOf(found.length - pulses, "commit")}`;
  const unread = searching ? 0 : total(ofProject(daysWithin(WORK_DAYS, period), period.project), "commits");
  const cut = PROJECTS.filter(
    ({ gitFrom }, place) => (period.project ?? place) === place && (searching || period.firstDay < gitFrom),
  );
  const gitFrom = cut
    .map((each) => each.gitFrom)
    .filter((day) => day && !(searching && found.length))
    .sort()
    .at(-1);
  return [
    ENTRIES.length || unread
      ? `${counts} ${searching ? "found" : "in this period"}.`
      : "None yet. Choose Log pulse in the lamp’s menu to note what you are doing.",
    searching && !found.length && whereElse(elsewhere, period),
    unread && `The lamp also counted ${countOf(unread, "commit")}${gitFrom ? "" : " that git no longer lists"}.`,
    gitFrom && `Commits from before ${asFullDate(midnight(gitFrom))} are not all listed; tidelamp export has them.`,
    found.some(({ project }) => PROJECTS[project].isRemoved) &&
      "Notes stay in a project’s journal after you remove the project or run tidelamp erase.",
    DATA.pulsesLeftOut &&
      `${countOf(DATA.pulsesLeftOut, "older pulse")} did not fit here; tidelamp log has them all.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Says why a search found nothing, given what it finds in every project and period. */
function whereElse(elsewhere, period) {
  if (!elsewhere.length) return "Every project and period on this page was searched.";
  const count = elsewhere.length === 1 ? "There is 1" : `There are ${elsewhere.length.toLocaleString()}`;
  if (ofProject(elsewhere, period.project).length) {
    return `${count} outside this period, the latest on ${asFullDate(elsewhere.at(-1).time)}.`;
  }
  return `${count} in ${[...new Set(elsewhere.map(({ project }) => PROJECTS[project].name))].join(", ")}.`;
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
