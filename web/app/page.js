export const $ = (id) => document.getElementById(id);
export const say = (text, where = "message") => ($(where).textContent = text);
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// The button `name` opens the hidden input `name-file`.
export function onFile(name, use) {
  $(name).onclick = () => $(`${name}-file`).click();
  $(`${name}-file`).onchange = ({ target }) => {
    if (target.files.length) use(target.files[0]);
    target.value = ""; // or choosing the same file again would be no change
  };
}
