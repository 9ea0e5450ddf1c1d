"""The tool without which each starter's tests can't run, by its language."""

TOOLS = {
    "python": "python",
    "javascript": "node",
    "c": "cc",
    "cpp": "g++",
    "rust": "rustc",
    "java": "javac",
}
