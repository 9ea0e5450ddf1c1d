"""Turns bots into programs that the sandbox can run, and checks that they play.

`building` is the entry, and holds the cache. `languages` says how each kind of bot is built and
started, `toolbox` and `python` find what that takes, and `check` tries the result in a `trial`.
`advice` and `build_advice` tell an author what to do about a failure.
"""

from turnhall_workers.builds.building import prepare
from turnhall_workers.builds.check import CheckReport, check_bot
from turnhall_workers.builds.errors import BuildFailed, MachineFault, MissingTool
from turnhall_workers.builds.house import house_program

__all__ = [
    "BuildFailed",
    "CheckReport",
    "MachineFault",
    "MissingTool",
    "check_bot",
    "house_program",
    "prepare",
]
