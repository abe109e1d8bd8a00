// A table that is too wide says so, and shows no part of a column: half a number misleads.
for (const table of document.querySelectorAll(".scroll > table")) {
  const box = table.parentElement, sign = box.previousElementSibling;
  const fit = () => {
    const overflows = table.offsetWidth > box.clientWidth + 1;
    const [names, ...columns] = [...table.rows[0].cells].map(cell => cell.getBoundingClientRect());
    const right = box.getBoundingClientRect().left + box.clientWidth;
    const before = columns.map(column => overflows && column.left < names.right - 3);
    const after = columns.map(column => overflows && column.right > right + 3);
    // A column that is wider than the room can only ever be seen in part.
    const isCut = at => (before[at] || after[at]) && columns[at].width <= right - names.right;
    for (const row of table.rows) {
      [...row.cells].slice(1).forEach((cell, at) => cell.classList.toggle("cut", isCut(at)));
    }
    const [left, beyond] = [before, after].map(side => side.filter(Boolean).length);
    sign.textContent = `${left ? "← " : ""}Scroll sideways for ${left + beyond} more${beyond ? " →" : ""}`;
    sign.hidden = !overflows;
    box.className = `scroll ${overflows ? "overflows" : "fits"}`;
    box.style.scrollPaddingLeft = `${names.width}px`;
  };
  box.onscroll = fit;
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(box);
}

// Draws the page's charts, and makes them act as one.
(async () => {
  const read = id => document.getElementById(id).textContent;
  const darkColours = JSON.parse(read("dark-colours"));
  const figures = JSON.parse(read("figures"));
  const boxes = [...document.querySelectorAll(".chart")];
  const dark = matchMedia("screen and (prefers-color-scheme: dark)");
  const finger = matchMedia("(pointer: coarse)");
  const config = {
    responsive: true, displayModeBar: false, showSendToCloud: false, showTips: false,
    doubleClick: "reset",
  };
  // A trace's legend group names its strategy, if it belongs to one.
  const isStrategy = group => /^strategy-\d+$/.test(group ?? "");
  const hidden = new Set();
  let printing = false;

  const recoloured = (key, value) => {
    if (typeof value !== "string" || key === "name" || key === "text") return value;
    const [, colour, opacity] = value.match(/^(rgba\(\d+,\d+,\d+,|#[0-9a-f]{6}$)(.*)/) ?? [];
    return colour in darkColours ? darkColours[colour] + opacity : value;
  };

  // A viewBox lets print scale a chart that was drawn for the screen.
  const makeScalable = box => box.querySelectorAll(".main-svg").forEach(svg =>
    svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`));

  const resetButton = box => box.parentElement.querySelector(".reset");
  const isInView = box => !box.closest("details:not([open]), [hidden]");

  async function draw(box) {
    const source = JSON.stringify(figures[boxes.indexOf(box)]);
    const {data, layout} = JSON.parse(source, dark.matches && !printing ? recoloured : undefined);
    for (const trace of data) if (hidden.has(trace.legendgroup)) trace.visible = "legendonly";
    // A chart is drawn afresh for a reset, a theme or print; its slider stays where it was put.
    const step = layout.sliders?.[0].steps[box.dataset.step];
    if (step) {
      layout.sliders[0].active = Number(box.dataset.step);
      for (const [key, values] of Object.entries(step.args[0])) {
        values.forEach((value, at) => { data[at][key] = value; });
      }
    }
    // On a touch screen a drag must scroll the page.
    layout.dragmode = finger.matches ? false : "zoom";
    const drawn = Plotly.newPlot(box, data, layout, config);
    resetButton(box).hidden = true;
    makeScalable(box);
    await drawn;
    makeScalable(box);
    box.on("plotly_afterplot", () => makeScalable(box));
    box.on("plotly_relayout", change => {
      if (Object.keys(change).some(key => key.includes(".range["))) resetButton(box).hidden = false;
    });
    box.on("plotly_sliderchange", ({slider}) => { box.dataset.step = slider.active; });
    box.on("plotly_doubleclick", () => { resetButton(box).hidden = true; });
    box.on("plotly_legendclick", ({data, curveNumber}) => {
      const group = data[curveNumber].legendgroup;
      if (isStrategy(group)) setTimeout(() => toggle(group));
      return !isStrategy(group);
    });
  }

  // One at a time from the top, so that the first shows while the rest are still to come.
  async function drawAll(again) {
    delete document.body.dataset.drawn;
    for (const box of boxes) {
      if (again && box.data) Plotly.purge(box);
    }
    for (const box of boxes) {
      if (box.data || !isInView(box)) continue;
      await draw(box);
      await new Promise(resume => setTimeout(resume));
    }
    document.body.dataset.drawn = "yes";
  }

  function toggle(group) {
    hidden.delete(group) || hidden.add(group);
    const shown = !hidden.has(group);
    for (const part of document.querySelectorAll(`figure[data-group="${group}"]`)) {
      part.hidden = !shown;
    }
    for (const box of document.querySelectorAll(`input[data-group="${group}"]`)) box.checked = shown;
    for (const box of boxes.filter(each => each.data && isInView(each))) {
      const own = [...box.data.keys()].filter(at => box.data[at].legendgroup === group);
      if (own.length) Plotly.restyle(box, {visible: shown || "legendonly"}, own);
      Plotly.Plots.resize(box);
    }
    // Charts out of view are drawn afresh when they come back.
    for (const box of boxes.filter(each => each.data && !isInView(each))) Plotly.purge(box);
    drawAll();
  }

  for (const box of boxes) resetButton(box).onclick = () => draw(box);
  for (const box of document.querySelectorAll("input[data-group]")) {
    box.onchange = () => toggle(box.dataset.group);
  }
  const folds = [...document.querySelectorAll("details")];
  for (const fold of folds) fold.ontoggle = () => drawAll();
  dark.onchange = () => printing || drawAll(true);

  // Paper is white, and cannot be unfolded.
  let folded = [];
  addEventListener("beforeprint", () => {
    printing = true;
    folded = folds.filter(fold => !fold.open);
    for (const fold of folded) fold.open = true;
    boxes.filter(isInView).forEach(draw);
  });
  addEventListener("afterprint", () => {
    printing = false;
    for (const fold of folded) fold.open = false;
    drawAll(true);
  });

  await drawAll();
})();
