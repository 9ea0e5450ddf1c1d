// Runs a published page's modules. The writer adds the call, with each module's source by its name.
//
// A page that is opened from a folder may load no module from it, but may load one from a data: URL.
// So an import map sends each module's address to its source, whose imports are made absolute.

async function loadModules(sources) {
  const { src, dataset } = document.currentScript;
  // The address goes between a module's own quotes.
  const addressOf = (name) => new URL(name, src).href.replaceAll("'", "%27");
  if (location.protocol === "file:") {
    const imports = {};
    for (const [name, source] of Object.entries(sources)) {
      const address = addressOf(name);
      const folder = new URL(".", address).href;
      const absolute = source
        .replace(/\b(?:from|import|import\.meta\.resolve)\s*\(?\s*["'`](?=\.\.?\/)/g, (start) => start + folder)
        .replaceAll("import.meta.url", () => JSON.stringify(address));
      imports[address] = `data:text/javascript;charset=utf-8,${encodeURIComponent(`${absolute}\n//# sourceURL=${address}`)}`;
    }
    const map = Object.assign(document.createElement("script"), { type: "importmap", textContent: JSON.stringify({ imports }) });
    document.head.append(map);
  }
  await Promise.all(dataset.modules.split(" ").map((name) => import(addressOf(name))));
}
