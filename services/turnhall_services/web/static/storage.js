// JSON in the browser's local storage. A browser that forbids storage only loses a convenience.

export function load(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

export function save(key, value) {
  try {
    value ? localStorage.setItem(key, JSON.stringify(value)) : localStorage.removeItem(key);
  } catch {}
}

export function keys() {
  try {
    return Object.keys(localStorage);
  } catch {
    return [];
  }
}
