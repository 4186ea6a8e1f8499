"use strict";
// Names and source are the user's, so they reach the page only as text nodes and attributes, never as markup.

const byId = (id) => document.getElementById(id);
const profile = JSON.parse(byId("data").textContent);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const whole = sum(profile.time);
const percent = (time) => `${(whole ? (time * 100) / whole : 0).toFixed(1)}%`;
const milliseconds = (time) => `${(time / 1e6).toFixed(1)} ms`;
const tierColour = (tier) => (tier === null ? "#cdcdcd" : `rgb(${profile.tiers[tier].colour})`);
const describeTiers = (times) =>
  times.flatMap((time, tier) => (time ? [`${milliseconds(time)} ${profile.tiers[tier].name}`] : [])).join(", ");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Each stack that has time of its own, innermost frame first. */
const stacks = profile.calls.flatMap(([, , , times], index) => {
  const frames = [];
  for (let at = sum(times) ? index : null; at !== null; at = profile.calls[at][0]) {
    frames.push({ id: profile.calls[at][1], line: profile.calls[at][2] });
  }
  return frames.length ? [{ frames, times, time: sum(times) }] : [];
});

const timeOfStacksWith = (test) => sum(stacks.filter((stack) => stack.frames.some(test)).map((stack) => stack.time));

const ROW_HEIGHT = 18;
const NARROWEST_SHARE = 0.0008;
const view = { root: null, zoomed: null, isInverted: false, query: "" };
const isMatch = (func) => view.query !== "" && func.name.toLowerCase().includes(view.query);

function newBox(func, parent) {
  return { func, parent, time: 0, own: profile.time.map(() => 0), children: new Map() };
}

function buildTree() {
  const root = newBox({ name: "all", tier: null }, null);
  for (const { frames, times, time } of stacks) {
    let box = root;
    root.time += time;
    for (const frame of view.isInverted ? frames : [...frames].reverse()) {
      if (!box.children.has(frame.id)) box.children.set(frame.id, newBox(profile.functions[frame.id], box));
      box = box.children.get(frame.id);
      box.time += time;
      if (frame === frames[0]) box.own = box.own.map((known, tier) => known + times[tier]);
    }
  }
  return root;
}

/** A box's own time decides its colour; if it has none, its function's does. */
const boxTier = (box) => (sum(box.own) ? box.own.indexOf(Math.max(...box.own)) : box.func.tier);

function drawBox(box, depth, left, width) {
  const own = sum(box.own) ? `; self: ${describeTiers(box.own)}` : "";
  const title = `${box.func.name}: ${milliseconds(box.time)}, ${percent(box.time)}${own}`;
  const withoutNamespace = box.func.name.replace(/^[^{]*\\/, "");
  const drawn = element("button", { className: "frame", title }, width > 0.015 ? withoutNamespace : "");
  drawn.classList.toggle("match", box.parent !== null && isMatch(box.func));
  Object.assign(drawn.style, {
    left: `${left * 100}%`,
    width: `${width * 100}%`,
    [view.isInverted ? "top" : "bottom"]: `${depth * ROW_HEIGHT}px`,
    background: tierColour(boxTier(box)),
  });
  drawn.onclick = () => zoom(box);
  drawn.onmouseenter = drawn.onfocus = () => (byId("detail").textContent = title);
  return drawn;
}

function draw() {
  const boxes = document.createDocumentFragment();
  const outer = [];
  for (let box = view.zoomed.parent; box; box = box.parent) outer.unshift(box);
  outer.forEach((box, depth) => boxes.appendChild(drawBox(box, depth, 0, 1)).classList.add("outer"));
  let deepest = 0;
  (function visit(box, depth, left) {
    const share = box.time / view.zoomed.time;
    if (!(share >= NARROWEST_SHARE)) return;
    deepest = Math.max(deepest, depth);
    boxes.append(drawBox(box, depth, left, share));
    for (const child of [...box.children.values()].sort((one, other) => other.time - one.time)) {
      visit(child, depth + 1, left);
      left += child.time / view.zoomed.time;
    }
  })(view.zoomed, outer.length, 0);
  byId("graph").replaceChildren(whole ? boxes : "The script ended before the first sample.");
  byId("graph").style.height = `${(deepest + 1) * ROW_HEIGHT}px`;
  byId("reset").disabled = view.zoomed === view.root;
}

function zoom(box) {
  view.zoomed = box;
  draw();
}

function orient() {
  view.isInverted = byId("invert").checked;
  view.root = buildTree();
  zoom(view.root);
}

function search() {
  view.query = byId("search").value.toLowerCase();
  const matches = profile.functions.map(isMatch);
  byId("matched").textContent = view.query && `${percent(timeOfStacksWith((frame) => matches[frame.id]))} matched`;
  draw();
}

document.title = `Profile of ${profile.script}`;
byId("script").textContent = profile.script;
byId("extent").textContent = profile.extent;
profile.tiers.forEach(({ name }, tier) => {
  const swatch = element("i", { style: `background: ${tierColour(tier)}` });
  byId("tiers").append(element("span", { className: "key" }, swatch, `${name} ${percent(profile.time[tier])}`), " ");
});
byId("invert").onchange = orient;
byId("search").oninput = search;
byId("reset").onclick = () => zoom(view.root);
orient();
