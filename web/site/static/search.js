// Two changes to Sphinx's search: it takes American spellings too, and it never quotes an answer.

const SPELLINGS = [
  [/([iy])z(e|ing|ation)/, "$1s$2"],
  [/([iy])s(e|ing|ation)/, "$1z$2"],
  [/(col|behavi|neighb)or/, "$1our"],
  [/gray/, "grey"],
  [/center(ed)?/, "centre"],
  [/license/, "licence"],
  [/(label|model)(ed|ing)/, "$1l$2"],
];

addEventListener("DOMContentLoaded", () => {
  if (typeof Search === "undefined") return; // only the search page has it
  const { query, htmlToText } = Search;
  const pages = (word) => [Search._index.terms[new Stemmer().stemWord(word)] ?? []].flat().length;
  const commonest = (word) =>
    SPELLINGS.map((change) => word.replace(...change)).reduce((a, b) => (pages(b) > pages(a) ? b : a), word);
  Search.query = (text) => query(text.toLowerCase().replace(/[a-z]+/g, commonest));
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    page.querySelectorAll(".no-search").forEach((hidden) => hidden.remove());
    return htmlToText(page.documentElement.outerHTML, anchor);
  };
}, { capture: true }); // before Sphinx's own listener, which starts the search
