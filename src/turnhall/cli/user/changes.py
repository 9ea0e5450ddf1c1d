"""`turnhall user role|rename|delete`, which are an admin's."""

import sys
from typing import Annotated

from typer import Argument, Option

from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import DataOption, JsonFlag, ServerOption, clean_argument
from turnhall.cli.common.output import notice, print_json, say
from turnhall.cli.user.class_list import read_role
from turnhall.cli.user.commands import UserArgument
from turnhall.client.labels import role_name
from turnhall.errors import InputError
from turnhall.files.user_names import as_read
from turnhall.v1 import accounts_pb2 as pb


def user_role(
    name: UserArgument,
    role: Annotated[str, Argument(metavar="ROLE", help="author, organizer or admin.")],
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Change a user's role, at once. Their tokens and sessions stay, and an unused link ends."""
    wanted = pb.Role.Value(f"ROLE_{read_role(role).upper()}")
    with open_hall(server, data) as client:
        user = client.accounts.ChangeRole(
            pb.ChangeRoleRequest(name=clean_argument(name), role=wanted)
        ).user
    if as_json:
        print_json({"name": user.name, "role": role_name(user)})
    else:
        say(f"{user.name} is now an {role_name(user)}.")


def user_rename(
    name: UserArgument,
    new_name: Annotated[str, Argument(metavar="NEW", help="Their new name.")],
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Rename a user everywhere. Their bots, results, tokens and password stay."""
    request = pb.RenameUserRequest(name=clean_argument(name), new_name=clean_argument(new_name))
    with open_hall(server, data) as client:
        user = client.accounts.RenameUser(request).user
    if as_json:
        print_json({"name": user.name, "former_name": request.name})
    else:
        say(f"{request.name} is now {user.name}.")


def user_delete(
    name: UserArgument,
    yes: Annotated[bool, Option("--yes", help="Don't ask for confirmation in a terminal.")] = False,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Delete a user for good, with their sources, logs and name. Others' results stay."""
    request = pb.DeleteUserRequest(name=clean_argument(name))
    if not yes and sys.stdin is not None and sys.stdin.isatty():
        notice(f"This can't be undone. To delete {request.name}, type that name:")
        if as_read(sys.stdin.readline()) != as_read(request.name):
            raise InputError("that is another name. Nothing was deleted.")
    with open_hall(server, data) as client:
        shown_as = client.accounts.DeleteUser(request).shown_as
    if as_json:
        print_json({"name": request.name, "shown_as": shown_as})
    else:
        say(f"Deleted {request.name}. Results name them {shown_as}.")
