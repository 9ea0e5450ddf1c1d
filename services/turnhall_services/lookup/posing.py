"""Keeps a bot from passing for a house bot, or for another user's."""

from turnhall.errors import InputError
from turnhall.files.user_names import as_read
from turnhall.house import HOUSE_PREFIX
from turnhall_services.rpc.access import PEOPLE
from turnhall_services.store import Store

_CYRILLIC, _LATIN = "авекмнорстухѕіј", "abekmhopctyxsij"
_AS_LATIN, _AS_CYRILLIC = str.maketrans(_CYRILLIC, _LATIN), str.maketrans(_LATIN, _CYRILLIC)


def poses_as_house(name: str) -> bool:
    return as_read(name).translate(_AS_LATIN).replace(" ", "").startswith(HOUSE_PREFIX)


def refuse_house_name(name: str) -> None:
    if poses_as_house(name):
        raise InputError(f'only the house bots have names that begin with "{HOUSE_PREFIX}".')


def poses_as_other_user(store: Store, name: str, owner: str) -> bool:
    """Whether it reads as another user's name, or as a reference to one of their bots."""
    head = as_read(name).partition("/")[0].strip()
    spellings = {name, head, head.translate(_AS_LATIN), head.translate(_AS_CYRILLIC)}
    users = {
        user.name for user in map(store.accounts.get, spellings) if user and user.role in PEOPLE
    }
    return bool(users) and owner not in users
