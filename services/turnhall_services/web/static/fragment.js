// Drops punctuation that was copied along with a link's fragment, which the server never sees.
// This imports nothing, so it runs before any script that reads a seat from there.

const tidy = location.hash.replace(/([.,;:!?)\]}']|%22|%3E|%C2%BB|%E2%80%(9D|99|A6))+$/i, "");
if (tidy !== location.hash) location.replace(tidy);
