"use strict";

// Text only ever enters the page through textContent, so a channel's name cannot become markup.
function fill(node, attributes, text) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}
const html = (tag, attributes = {}, text = "") => fill(document.createElement(tag), attributes, text);
const svg = (tag, attributes = {}, text = "") =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, text);

// ticks returns about count round values between low and high, with labels that tell them apart.
function ticks(low, high, count, smallestStep = 0) {
  const rough = Math.max((high - low) / count, smallestStep);
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((m) => m * decade >= rough * 0.999);
  const largest = Math.max(Math.abs(low), Math.abs(high));
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => {
    const value = Number(((first + i) * step).toPrecision(12));
    const plain = value === 0 || (largest >= 1e-3 && largest < 1e7);
    return { value, label: (plain ? String(value) : value.toExponential()).replace("e+", "e").replaceAll("-", "−") };
  });
}

function verticalRange(series) {
  let [low, high] = [Infinity, -Infinity];
  for (const { y, floor = [] } of series) {
    for (const v of y.concat(floor).filter(Number.isFinite)) [low, high] = [Math.min(low, v), Math.max(high, v)];
  }
  if (low > high) return null;
  const pad = 0.05 * (high - low || Math.abs(high) || 1);
  return [low - pad, high + pad];
}

// A line breaks at missing values. A series with a floor is a band of columns from x(i) to x(i + 1).
function outline({ x, y, floor }, toX, toY) {
  const [px, py] = [(i) => toX(x(i)).toFixed(1), (v) => toY(v).toFixed(1)];
  return y.map((v, i) => {
    if (!Number.isFinite(v)) return "";
    if (floor) return `M${px(i)} ${py(v)}H${px(i + 1)}V${py(floor[i])}H${px(i)}Z`;
    return Number.isFinite(y[i - 1]) ? `L${px(i)} ${py(v)}` : `M${px(i)} ${py(v)}h0`;
  }).join("");
}

// chart draws series, each { label, ink, x(i), y[], floor[] }, in a figure.
// onPick, if given, gets the x of a click.
function chart(figure, { title, height, xLabel, yLabel, xRange: [x0, x1], xStep, series, marker, onPick }) {
  const caption = html("figcaption");
  caption.append(html("b", {}, title), ...series.filter((s) => s.label).map((s) => html("span", { class: s.ink }, s.label)));
  const width = figure.clientWidth;
  const canvas = svg("svg", { width, height, role: "img", "aria-label": title });
  figure.replaceChildren(caption, canvas);

  const yRange = verticalRange(series);
  if (!yRange) {
    canvas.append(svg("text", { x: width / 2, y: height / 2, "text-anchor": "middle" }, "Nothing to show"));
    return;
  }
  const [y0, y1] = yRange;
  const yTicks = ticks(y0, y1, height / 32);
  const left = Math.max(56, 26 + 6.5 * Math.max(...yTicks.map((t) => t.label.length)));
  const [right, top, bottom] = [width - 14, 8, height - 34];
  const toX = (v) => left + ((v - x0) / (x1 - x0)) * (right - left);
  const toY = (v) => bottom - ((v - y0) / (y1 - y0)) * (bottom - top);
  const upright = (v, kind) => svg("path", { class: kind, d: `M${toX(v)} ${top}V${bottom}` });

  for (const { value, label } of yTicks) {
    canvas.append(
      svg("path", { class: "grid", d: `M${left} ${toY(value)}H${right}` }),
      svg("text", { x: left - 6, y: toY(value) + 4, "text-anchor": "end" }, label),
    );
  }
  for (const { value, label } of ticks(x0, x1, (right - left) / 65, xStep)) {
    canvas.append(upright(value, "grid"), svg("text", { x: toX(value), y: bottom + 14, "text-anchor": "middle" }, label));
  }
  canvas.append(
    svg("text", { x: (left + right) / 2, y: height - 4, "text-anchor": "middle" }, xLabel),
    svg("text", { transform: `translate(11 ${(top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle" }, yLabel),
    ...series.map((s) => svg("path", { class: `${s.floor ? "band" : "line"} ${s.ink}`, d: outline(s, toX, toY) })),
  );
  if (marker !== undefined) canvas.append(upright(marker, "marker"));
  if (onPick) {
    canvas.onclick = (event) =>
      onPick(x0 + ((event.clientX - canvas.getBoundingClientRect().left - left) / (right - left)) * (x1 - x0));
  }
}
