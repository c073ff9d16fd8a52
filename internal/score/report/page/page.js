"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const cleaning = data.job === "clean";
const modelling = data.job === "predict" || data.job === "identify";
const rate = data.sampleRate || 1;
const timeAxis = data.sampleRate ? { xLabel: "time (s)" } : { xLabel: "sample", xStep: 1 };
const inputLabel = data.job === "identify" ? "target" : "input";
const [leftLabel, leftInk] = modelling ? ["error", "error"] : ["output", "after"];
const statusText = { empty: "all missing", flat: "flat", short: "too short", sparse: "too many gaps", stopped: "stopped", trigger: "trigger", auxiliary: "not data" };
const pageSize = 200;

const count = (n) => n.toLocaleString("en");
const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
const rounded = (v) => count(Number(v.toPrecision(5)));
const decibels = (v) => (v === undefined ? "" : `${v < 0 ? "−" : "+"}${Math.abs(v).toFixed(1)} dB`);
const percent = (c) => (100 * c.replaced) / Math.max(c.samples, 1);
const nameOf = (c) => c.name.trim() || `#${c.index}`;

data.channels.forEach((c, rank) => (c.rank = rank));
const collator = new Intl.Collator("en", { numeric: true });
const columns = [
  { title: "Channel", text: nameOf, compare: (a, b) => collator.compare(nameOf(a), nameOf(b)) },
  {
    title: cleaning ? "Replaced" : "Second half",
    text: (c) => statusText[c.status] ?? (cleaning ? `${percent(c).toFixed(2)}%` : decibels(c.raw_second_half_gain_db)),
    bad: (c) => !["ok", "trigger", "auxiliary"].includes(c.status) || c.worse,
    compare: (a, b) => a.rank - b.rank,
    falls: cleaning,
  },
  cleaning
    ? { title: "Filled", text: (c) => count(c.filled), compare: (a, b) => b.filled - a.filled, falls: true }
    : { title: "Overall", text: (c) => decibels(c.raw_gain_db), compare: (a, b) => (a.raw_gain_db ?? -1e9) - (b.raw_gain_db ?? -1e9) },
];

const view = {
  picked: data.channels.find((c) => c.status === "ok") ?? data.channels[0],
  column: columns[1],
  reversed: false,
  matching: [],
  shown: pageSize,
};

// unpack is the inverse of pack in packed.go.
function unpack({ l: low, s: step, n: size, c: codes }) {
  const bytes = atob(codes);
  return Array.from({ length: bytes.length / size }, (_, i) => {
    const code = bytes.charCodeAt(i * size) + (size === 2 ? 256 * bytes.charCodeAt(2 * i + 1) : 0);
    return code ? low + step * (code - 1) : NaN;
  });
}

// overlaid moves the input to the level of the other series when an offset would flatten both.
function overlaid(input, other) {
  const [a, b] = [verticalRange([input]), verticalRange([other])];
  if (!a || !b) return [input, other];
  const offset = Number(((a[0] + a[1] - b[0] - b[1]) / 2).toPrecision(5));
  return [Math.abs(offset) < a[1] - a[0] + b[1] - b[0] ? input : lowered(input, offset), other];
}

function lowered(series, offset) {
  const move = (values) => values?.map((v) => v - offset);
  const label = `${series.label} ${offset > 0 ? "−" : "+"} ${Math.abs(offset).toPrecision(5)}`;
  return { ...series, label, y: move(series.y), floor: move(series.floor) };
}

// traces returns the series of some rows of the input and of what the job left.
function traces(x, before, after) {
  const input = { label: inputLabel, ink: "before", x, y: before };
  if (modelling) {
    const label = data.job === "predict" ? "prediction" : "model";
    return [input, { label, ink: "after", x, y: before.map((v, i) => v - after[i]) }];
  }
  return [input, { label: leftLabel, ink: leftInk, x, y: after }];
}

function drawExcerpt(c) {
  const before = unpack(c.plots.excerpt.before);
  const x = (i) => (c.samples - before.length + i) / rate;
  const series = traces(x, before, unpack(c.plots.excerpt.after));
  chart(byId("excerpt"), {
    title: `Last ${plural(before.length, "sample")}`, height: 200, ...timeAxis, yLabel: c.unit ?? "value",
    xRange: [x(0), x(before.length)], series: data.job === "cancel" ? overlaid(...series) : series,
  });
}

function drawEnvelope(c) {
  const band = (packed, label, ink) => {
    const ends = unpack(packed);
    const x = (i) => Math.min(i * c.plots.envelopeWidth, c.samples) / rate;
    return { label, ink, x, floor: ends.filter((_, i) => i % 2 === 0), y: ends.filter((_, i) => i % 2 === 1) };
  };
  chart(byId("envelope"), {
    title: "Whole run, lowest to highest", height: 150, ...timeAxis, yLabel: c.unit ?? "value", xRange: [0, c.samples / rate],
    series: overlaid(band(c.plots.envelope.before, inputLabel, "before"), band(c.plots.envelope.after, leftLabel, leftInk)),
  });
}

function drawSpectrum(c) {
  const [before, after] = [unpack(c.plots.spectrum.before), unpack(c.plots.spectrum.after)];
  const x = (i) => ((i + 1) * rate) / (2 * before.length);
  chart(byId("spectrum"), {
    title: "Spectrum", height: 200, xRange: [0, rate / 2],
    xLabel: data.sampleRate ? "frequency (Hz)" : "cycles per sample",
    yLabel: `dB re 1 ${c.unit ?? "unit"}²${data.sampleRate ? "/Hz" : ""}`,
    series: [{ label: inputLabel, ink: "before", x, y: before }, { label: leftLabel, ink: leftInk, x, y: after }],
  });
}

function drawCurve(c) {
  const { curve, curveWidth } = c.plots;
  const x = (i) => (i * curveWidth + Math.min((i + 1) * curveWidth, c.samples)) / 2 / rate;
  const after = { ink: leftInk, x, y: unpack(curve.after) };
  const content = cleaning
    ? { title: "Samples replaced", yLabel: "%", series: [after] }
    : {
        title: "Learning curve", yLabel: `RMS, dB re 1 ${c.unit ?? "unit"}`,
        series: [
          { label: data.job === "predict" ? data.baseline : inputLabel, ink: "before", x, y: unpack(curve.before) },
          { label: leftLabel, ...after },
        ],
      };
  chart(byId("curve"), { height: 200, ...timeAxis, xRange: [0, c.samples / rate], ...content });
}

function factsOf(c) {
  return [
    statusText[c.status],
    c.gain_db !== undefined && `${decibels(c.raw_second_half_gain_db)} over the second half, ${decibels(c.raw_gain_db)} overall`,
    c.impulses && c.gain_db !== undefined && `${decibels(c.second_half_gain_db)} over the second half without ${plural(c.impulses, "impulse")}`,
    plural(c.samples, "sample"),
    cleaning && `${count(c.replaced)} replaced`,
    c.missing && `${count(c.missing)} missing`,
    c.filled && `${count(c.filled)} filled`,
    c.resets && plural(c.resets, "reset"),
    c.recalibrations && plural(c.recalibrations, "recalibration"),
  ].filter(Boolean).join(" · ");
}

function drawRanking() {
  const n = data.channels.length;
  const y = data.channels.map((c) => (cleaning && c.status === "ok" ? percent(c) : c.raw_second_half_gain_db));
  const inset = n <= 64 ? 0.08 : 0;
  // Odd columns are the gaps between bars.
  const x = (i) => 0.5 + Math.ceil(i / 2) + (i % 2 ? -inset : inset);
  const bars = (ink, keep) => ({ ink, x, y: y.flatMap((v) => [keep(v) ? v : NaN, NaN]), floor: Array(2 * n).fill(0) });
  chart(byId("ranking"), {
    title: cleaning ? "Samples replaced, by channel" : "Second-half gain, by channel", height: 150,
    xLabel: "channels, worst first", yLabel: cleaning ? "%" : "dB", xRange: [0.5, n + 0.5], xStep: 1,
    series: [bars("after", (v) => v >= 0), bars("bad", (v) => v < 0)],
    marker: view.picked.rank + 1,
    onPick: (at) => pick(data.channels[Math.min(Math.max(Math.round(at) - 1, 0), n - 1)]),
  });
}

function drawPicked() {
  const c = view.picked;
  byId("name").textContent = nameOf(c);
  byId("facts").textContent = factsOf(c);
  byId("plots").hidden = !c.plots;
  byId("unplotted").hidden = Boolean(c.plots);
  if (c.plots) for (const draw of [drawExcerpt, drawEnvelope, drawSpectrum, drawCurve, drawChannelChanges]) draw(c);
  drawRanking();
}

function pick(channel) {
  view.picked = channel;
  [...byId("list").rows].forEach((row, i) => row.setAttribute("aria-current", view.matching[i] === channel));
  drawPicked();
}

function rowOf(c) {
  const row = html("tr", { tabindex: c === view.matching[0] ? 0 : -1, title: nameOf(c), "aria-current": c === view.picked });
  row.append(...columns.map((column) => html("td", { class: column.bad?.(c) ? "bad" : "" }, column.text(c))));
  row.onfocus = row.onclick = () => pick(c);
  row.onkeydown = (event) => {
    const neighbour = { ArrowDown: row.nextSibling, ArrowUp: row.previousSibling }[event.key];
    if (!neighbour) return;
    event.preventDefault();
    neighbour.focus();
  };
  return row;
}

function drawList() {
  const query = byId("search").value.trim().toLowerCase();
  view.matching = data.channels
    .filter((c) => `${nameOf(c)}\n${statusText[c.status] ?? ""}`.toLowerCase().includes(query))
    .sort(view.column.compare);
  if (view.reversed) view.matching.reverse();
  byId("list").replaceChildren(...view.matching.slice(0, view.shown).map(rowOf));

  const rest = view.matching.length - view.shown;
  byId("more").hidden = rest <= 0 && view.matching.length > 0;
  byId("more").disabled = rest <= 0;
  byId("more").textContent = rest > 0 ? `Show more (${count(rest)} left)` : "No channel matches";
  for (const column of columns) column.heading.removeAttribute("aria-sort");
  view.column.heading.setAttribute("aria-sort", view.reversed === Boolean(view.column.falls) ? "ascending" : "descending");
}

function restartList() {
  view.shown = pageSize;
  byId("scroller").scrollTop = 0;
  drawList();
}

for (const column of columns) {
  const button = html("button", { type: "button" }, column.title);
  button.onclick = () => {
    view.reversed = view.column === column && !view.reversed;
    view.column = column;
    restartList();
  };
  column.heading = html("th", { scope: "col" });
  column.heading.append(button);
  byId("columns").append(column.heading);
}
byId("search").oninput = restartList;
byId("more").onclick = () => {
  view.shown *= 2;
  drawList();
};
const drawOverview = data.damage ? drawDamage : drawLargestChanges;
window.onresize = () => {
  drawOverview();
  drawPicked();
};

byId("extent").textContent = [
  plural(data.channels.length, "channel"),
  plural(data.rows, "row"),
  data.sampleRate && `${rounded(data.rows / rate)} s at ${rounded(rate)} Hz`,
].filter(Boolean).join(" · ");
drawList();
drawOverview();
drawPicked();
