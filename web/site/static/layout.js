// The parts of the layout that site.css cannot work out alone.

const FITS_A_PHONE = 60; // letters in the longest cells of a table's columns, side by side
const NARROW = 12; // a column of so few letters leaves room for any other

addEventListener("DOMContentLoaded", () => {
  for (const table of document.querySelectorAll("article table.docutils")) {
    const rows = [...table.rows].map((row) => [...row.cells]);
    const names = rows[0].map((cell) => cell.textContent.trim());
    const longest = names.map((_, column) => Math.max(...rows.map((row) => row[column].textContent.trim().length)));
    const letters = longest.reduce((a, b) => a + b);
    if (letters <= FITS_A_PHONE || letters - Math.max(...longest) <= NARROW) continue;
    table.classList.add("stacked");
    if (names.length < 3) continue;
    for (const cell of rows.slice(1).flat()) cell.dataset.column = names[cell.cellIndex].replace(/[^?]$/, "$&:");
  }
  for (const word of document.querySelectorAll("code .pre")) {
    word.classList.toggle("option", /^-\S{1,20}$/.test(word.textContent));
  }
  // The manual's pages come last in the sidebar, which then has to scroll to show the current one.
  const current = document.querySelector(".sidebar-tree .toctree-l2.current-page");
  if (current) document.querySelector(".sidebar-scroll").scrollTo({ top: current.getBoundingClientRect().top - innerHeight / 2, behavior: "instant" });
});
