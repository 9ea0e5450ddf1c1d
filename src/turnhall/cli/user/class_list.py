"""Reads the users to add from a CSV table."""

from pathlib import Path
from typing import NamedTuple

from turnhall.errors import InputError, suggestion
from turnhall.files.document import shown
from turnhall.files.tables import lost_letters_advice, read_table
from turnhall.files.user_names import as_read, user_name

ROLES = ("author", "organizer", "admin", "worker")


class NewUser(NamedTuple):
    name: str
    role: str


def new_user(name: str, role: str) -> NewUser:
    return NewUser(user_name(" ".join(name.split())), read_role(role))


def read_class_list(path: Path, column: str, default_role: str) -> list[NewUser]:
    """The names are in `column`. A `role` column is optional, and any other is ignored."""
    default_role = read_role(default_role)
    header = "_".join(column.lower().replace("-", " ").split())
    users: list[NewUser] = []
    first_lines: dict[str, int] = {}
    for line, (name, role) in _rows(path, header):
        try:
            if advice := lost_letters_advice(name):
                raise InputError(advice)
            user = new_user(name, role or default_role)
            if (first := first_lines.setdefault(as_read(user.name), line)) != line:
                raise InputError(f"{shown(user.name)} is on line {first} too. Tell them apart.")
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error} Nobody was added.") from None
        users.append(user)
    if not users:
        raise InputError(f'{path} has no names under "{column}".')
    return users


def _rows(path: Path, column: str) -> list[tuple[int, list[str]]]:
    try:
        return list(read_table(path, [column], "document_mb", ["role"]))
    except InputError as error:
        if "there is no column" not in str(error):
            raise
        raise InputError(f"{error} If another column has the names, give --column.") from None


def read_role(given: str) -> str:
    role = given.strip().lower().replace("organiser", "organizer")
    if role not in ROLES:
        raise InputError(
            f"there is no role {shown(given)}.{suggestion(role[:60], ROLES)} "
            f"The roles are: {', '.join(ROLES)}."
        )
    return role
