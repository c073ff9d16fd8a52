"use strict";

// The largest changes: of the whole run at the top of the page, and of the picked channel among its plots.
// page.js calls these.

const changeNoun = () => (modelling ? "errors" : "changes");
const mostShown = 8;

// A change to a flat channel has no relative size, and none is larger.
const relativeSize = ({ channel, change }) => change.size / channel.plots.deviation;

function changesOf(channel) {
  return (channel.plots?.changes ?? []).map((change) => ({ channel, change }));
}

// largestChanges takes each channel's largest before any channel's second, so that one cannot fill the page.
function largestChanges() {
  const all = data.channels.flatMap((c) => changesOf(c).map((item, place) => ({ ...item, place })));
  const bySize = (a, b) => relativeSize(b) - relativeSize(a) || 0;
  return all.sort((a, b) => a.place - b.place || bySize(a, b)).slice(0, mostShown).sort(bySize);
}

function drawChange(figure, item, title) {
  const { channel, change } = item;
  const before = unpack(change.excerpt.before);
  const x = (i) => (change.first + i) / rate;
  const [input, output] = traces(x, before, unpack(change.excerpt.after));
  // An offset that cancel removed would flatten both traces.
  const level = Math.abs(change.offset ?? 0) > change.size ? lowered(input, -change.offset) : input;
  const times = relativeSize(item);
  const size = `${Number(change.size.toPrecision(3))} ${channel.unit ?? ""}`.trim();
  chart(figure, {
    title, height: 140, ...timeAxis, yLabel: channel.unit ?? "value", xRange: [x(0), x(before.length)],
    series: [level, output], marker: change.row / rate,
  });
  const relative = Number.isFinite(times) ? ` (${count(Number(times.toPrecision(2)))} deviations)` : "";
  figure.append(html("p", { class: "muted" }, `By ${size}${relative}`));
}

// drawChanges returns the figures. All are placed before any is drawn, because a chart takes its figure's width.
function drawChanges(container, items, titleOf) {
  const figures = items.map(() => html("figure"));
  container.replaceChildren(...figures);
  items.forEach((item, i) => drawChange(figures[i], item, titleOf(item)));
  return figures;
}

function drawLargestChanges() {
  const items = largestChanges();
  byId("changes-title").textContent = `Largest ${changeNoun()}`;
  byId("no-changes").hidden = items.length > 0;
  drawChanges(byId("changes"), items, ({ channel }) => nameOf(channel)).forEach((figure, i) => {
    figure.onclick = () => {
      pick(items[i].channel);
      byId("detail").scrollIntoView({ block: "nearest" });
    };
  });
}

function drawChannelChanges(c) {
  drawChanges(byId("own-changes"), changesOf(c), ({ change }) => `Row ${count(change.row)}`);
  byId("own-changes-title").hidden = changesOf(c).length === 0;
  byId("own-changes-title").textContent = `Its largest ${changeNoun()}`;
}
