// Puts explorables on an ordinary page, each in place of its still picture:
// <div data-explorable="softmax" data-state="address of a JSON file"><img ...></div>

async function mount(el) {
  const [module, response] = await Promise.all([
    import(`./${el.dataset.explorable}.js`),
    fetch(el.dataset.state),
  ]);
  const state = await response.json();
  module.default.render({ model: new Map([["state", state]]), el });
}

document.querySelectorAll("[data-explorable]").forEach(mount);
