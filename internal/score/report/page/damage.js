"use strict";

// For clean --array: a map of the damage by channel and time, and the largest repairs. page.js calls drawDamage.

const damageKinds = ["gap", "impulse", "pop", "noise", "flat", "clipped", "unrepaired"];
const firstRepairs = 8;
let allRepairs = false;

function showChannel(channel) {
  pick(channel);
  byId("detail").scrollIntoView({ block: "nearest" });
}

function drawDamageMap(channels) {
  const figure = byId("map");
  const caption = html("figcaption");
  caption.append(html("b", {}, "Damage, by channel and time"), ...damageKinds.map((kind) => html("span", { class: kind }, kind)));
  const lane = Math.min(14, 448 / channels.length);
  const [width, left, top] = [figure.clientWidth, 110, 8];
  const [right, bottom] = [width - 14, top + lane * channels.length];
  const canvas = svg("svg", { width, height: bottom + 34, role: "img", "aria-label": "Map of the damage" });
  const toX = (row) => left + (row / data.rows) * (right - left);
  canvas.append(svg("rect", { class: "frame", x: left, y: top, width: right - left, height: bottom - top }));

  for (const { value, label } of ticks(0, data.rows / rate, (right - left) / 65, timeAxis.xStep)) {
    const x = toX(value * rate);
    canvas.append(svg("path", { class: "grid", d: `M${x} ${top}V${bottom}` }), svg("text", { x, y: bottom + 14, "text-anchor": "middle" }, label));
  }
  canvas.append(svg("text", { x: (left + right) / 2, y: bottom + 30, "text-anchor": "middle" }, timeAxis.xLabel));

  // Where not every name fits, the bad channels come first.
  const bad = new Set(data.damage.bad);
  const labelled = [];
  for (const index of [...bad, ...channels.keys()]) {
    if (labelled.some((other) => Math.abs(other - index) * lane < 12)) continue;
    labelled.push(index);
    const place = { x: left - 6, y: top + (index + 0.5) * lane + 4, "text-anchor": "end", class: bad.has(index) ? "bad" : "" };
    canvas.append(svg("text", place, [...nameOf(channels[index])].slice(0, 16).join("")));
  }

  for (const patch of data.damage.map) {
    const box = svg("rect", {
      class: `patch ${patch.repaired ? patch.kind : "unrepaired"}`, x: toX(patch.row), y: top + patch.channel * lane,
      width: Math.max(toX(patch.rows) - left, 1.5), height: Math.max(patch.channels * lane * 0.9, 1.5),
    });
    const [first, last] = [channels[patch.channel], channels[patch.channel + patch.channels - 1]];
    const who = first === last ? nameOf(first) : `${nameOf(first)} to ${nameOf(last)}`;
    box.append(svg("title", {}, `${who}: ${patch.kind}${patch.repaired ? "" : ", unrepaired"}`));
    box.onclick = () => showChannel(first);
    canvas.append(box);
  }
  figure.replaceChildren(caption, canvas);
}

function drawRepair(figure, repair, channel) {
  const before = unpack(repair.excerpt.before);
  const x = (i) => (repair.first + i) / rate;
  chart(figure, {
    title: nameOf(channel), height: 140, ...timeAxis, yLabel: channel.unit ?? "value", xRange: [x(0), x(before.length)],
    series: traces(x, before, unpack(repair.excerpt.after)), marker: repair.row / rate,
  });
  figure.append(html("p", { class: "muted" }, `${repair.kind}, ${plural(repair.rows, "sample")}`));
  figure.onclick = () => showChannel(channel);
}

function drawDamage() {
  const channels = data.channels.toSorted((a, b) => a.index - b.index);
  drawDamageMap(channels);

  const repairs = data.damage.repairs.slice(0, allRepairs ? undefined : firstRepairs);
  const figures = repairs.map(() => html("figure"));
  byId("repairs-title").hidden = repairs.length === 0;
  byId("repairs").replaceChildren(...figures);
  repairs.forEach((repair, i) => drawRepair(figures[i], repair, channels[repair.channel]));

  const more = byId("more-repairs");
  more.hidden = repairs.length === data.damage.repairs.length;
  more.textContent = `Show ${data.damage.repairs.length - repairs.length} more`;
  more.onclick = () => {
    allRepairs = true;
    drawDamage();
  };
}
