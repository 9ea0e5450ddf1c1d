// Draws blank boards. The page has already loaded the game's script, so printing need not wait.

for (const place of document.querySelectorAll("[data-game]")) {
  const { createBoard } = await import(`./games/${place.dataset.game}.js`);
  place.append(createBoard(JSON.parse(place.dataset.setup)).element);
}
document.getElementById("print").onclick = () => print();
