"""Commands, arguments, flags and settings. Only this file knows how the CLI is built."""

import contextlib
import io
import json
import os
import pkgutil
import re
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

from typer.main import get_command

from tests.compatibility.frozen import Facts
from turnhall.cli.main import build_app, main


def command_facts(words=()):
    command = get_command(build_app(list(words)))
    for word in words:
        command = command.commands[word]
    facts, name = Facts(), " ".join(["turnhall", *words])
    facts[name].add("exists")
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in filter(lambda each: not each.hidden, command.params):
        # An argument's name is only help. Its place is what a script depends on.
        is_argument = each in arguments
        for spelling in [f"#{arguments.index(each) + 1}"] if is_argument else _spellings(each):
            facts[name].update(f"{spelling} {trait}" for trait in _traits(each))
            if each.required:
                facts[name].add(f"requires {spelling}")
    facts[name].update(f"{flag} helps" for flag in _help_flags(command))
    for word in getattr(command, "commands", ()):
        facts.update(command_facts((*words, word)))
    return facts


def _spellings(option):
    return [*option.opts, *option.secondary_opts]


def _help_flags(command):
    return command.context_settings.get("help_option_names", ())


def _traits(parameter):
    yield "is a flag" if getattr(parameter, "is_flag", False) else "takes a value"
    if parameter.multiple or parameter.nargs == -1:
        yield "repeats"
    variables = parameter.envvar or ()
    for variable in [variables] if isinstance(variables, str) else variables:
        yield f"reads {variable}"
    if not parameter.required:
        yield f"defaults to {json.dumps(parameter.default, default=str)}"


def setting_facts(variables):
    """A role refuses a bad value of most. The rest would each need a machine set up for them."""
    facts = Facts()
    # In a process of its own, since `main` takes over signals and logging.
    done = subprocess.run(
        [sys.executable, "-m", __name__, *variables],
        cwd=Path(__file__).parents[3],
        stdout=subprocess.PIPE,
        check=True,
        timeout=120,
    )
    refused, quoted = json.loads(done.stdout), _quoted_in_source()
    for variable in variables:
        if variable in refused:
            facts[variable].add("a bad value is refused")
        if variable in refused or variable in quoted:
            facts[variable].add("is read")
    return facts


def _quoted_in_source():
    packages = [each for each in pkgutil.iter_modules() if each.name.startswith("turnhall")]
    return {
        variable
        for package in packages
        for path in Path(package.module_finder.path, package.name).rglob("*.py")
        for variable in re.findall(r'"(TURNHALL_\w+)"', path.read_text(encoding="utf-8"))
    }


def _is_refused(variable):
    """The coordinator has no Redis, so it never starts. Its complaint must name the variable."""
    complaint = io.StringIO()
    with (
        patch.dict(os.environ, {variable: "?"}),
        patch.object(sys, "argv", ["turnhall", "coordinator"]),
        contextlib.redirect_stderr(complaint),
        contextlib.suppress(SystemExit),
    ):
        main()
    return variable in complaint.getvalue()


if __name__ == "__main__":
    print(json.dumps([variable for variable in sys.argv[1:] if _is_refused(variable)]))
