// The timeline: a click on the lanes, or on Previous and Next, opens that moment without leaving the page.
async function open(address, reveal) {
  history.replaceState(null, "", address);
  await htmx.ajax("GET", address, { source: "#timeline", target: "#timeline", select: "#timeline", swap: "outerHTML" });
  if (reveal) document.querySelector("#moment [aria-current]").scrollIntoView({ block: "nearest", behavior: "smooth" });
}

document.addEventListener("click", (event) => {
  const column = event.target.closest("[data-segment]");
  const step = event.target.closest("a[data-moment]");
  if (column) {
    const query = new URLSearchParams(location.search);
    query.set("segment", column.dataset.segment);
    open(`${location.pathname}?${query}`, true);
  } else if (step && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    open(step.href, false);
  }
});
