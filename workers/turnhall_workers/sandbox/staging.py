"""Runs the sandbox as an unprivileged user when we are root, whom the process limit doesn't bind.

That user can't reach an interpreter under root's home, so whatever it needs is first bound to a
reachable place, in a mount namespace that nobody else sees.
"""

import os
import shlex
import stat
from pathlib import Path

from turnhall_workers.sandbox.mounts import Mount
from turnhall_workers.sandbox.program import SandboxError

NOBODY = 65534
# Exists on every Linux and holds nothing that a bot is given, so it can be covered.
_STAGE = Path("/sys")


class StagingArea:
    """Collects the paths to be made reachable, then gives the command that does it."""

    def __init__(self) -> None:
        self._steps: list[str] = []

    def mounts(self, planned: list[Mount]) -> list[Mount]:
        """Return the same mounts, from sources that the unprivileged user can read."""
        staged = []
        for mount in planned:
            kind, source, target = mount
            if kind in ("link", "mask"):
                staged.append(mount)
            elif kind == "own":
                place = self.reach(source) if _is_public_throughout(source) else self._copy(source)
                staged.append(Mount(kind, place, target))
            elif _is_public(source):
                staged.append(Mount(kind, self.reach(source), target))
            else:
                staged += self._entries_of_private(mount)
        return staged

    def reach(self, path: Path) -> Path:
        if all(folder.stat().st_mode & stat.S_IXOTH for folder in path.parents):
            return path
        place = self._next_place()
        make = "" if path.is_dir() else f": >{place}; "
        options = "rbind,X-mount.mkdir" if path.is_dir() else "bind"
        self._steps.append(f"{make}mount -n -o {options} {shlex.quote(str(path))} {place}")
        return place

    def command(self) -> list[str]:
        """Return what goes before bubblewrap's command line."""
        step_down = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        if not self._steps:
            return step_down
        cover = f"mount -n -t tmpfs -o mode=755 stage {_STAGE}"
        script = "; ".join(["umask 022", cover, *self._steps, 'exec "$@"'])
        return ["unshare", "--mount", "sh", "-ec", script, "sh", *step_down]

    def _next_place(self) -> Path:
        return _STAGE / str(len(self._steps))

    def _copy(self, path: Path) -> Path:
        place = self._next_place()
        self._steps.append(f"cp -Rp {shlex.quote(str(path))} {place}; chmod -R a+rX {place}")
        return place

    def _entries_of_private(self, mount: Mount) -> list[Mount]:
        """A virtual environment made in `mktemp -d` is private only at its top."""
        entries = sorted(mount.source.iterdir()) if mount.source.is_dir() else []
        public = [entry for entry in entries if entry.is_symlink() or _is_public(entry)]
        if not mount.source.is_dir() or (public != entries and all(map(Path.is_symlink, public))):
            raise SandboxError(
                f"Bots need {mount.source}, which only root may read, and they don't run as root."
                f" Run: chmod -R a+rX {shlex.quote(str(mount.source))}"
            )
        return [
            Mount("link", entry.readlink(), mount.target / entry.name)
            if entry.is_symlink()
            else Mount("runtime", self.reach(entry), mount.target / entry.name)
            for entry in public
        ]


def _is_public(path: Path | str) -> bool:
    """Whether anyone may read and run it as its owner may."""
    mode = os.lstat(path).st_mode
    needed = stat.S_IROTH | (stat.S_IXOTH if mode & stat.S_IXUSR else 0)
    return mode & needed == needed


def _is_public_throughout(path: Path) -> bool:
    return _is_public(path) and all(
        _is_public(os.path.join(folder, name))
        for folder, subfolders, names in os.walk(path)
        for name in (*subfolders, *names)
    )
