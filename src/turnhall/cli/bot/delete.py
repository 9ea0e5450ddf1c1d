"""`turnhall bot delete`."""

from typing import Annotated

from typer import Argument

from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import DataOption, JsonFlag, ServerOption
from turnhall.cli.common.output import print_json, say
from turnhall.cli.common.versions import full_reference
from turnhall.runtime.limits import KB, MB
from turnhall.v1 import bots_pb2


def bot_delete(
    bot: Annotated[
        str, Argument(metavar="BOT", help="[OWNER/]NAME[@VERSION]. Default: every version.")
    ],
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Delete a bot's files, or one version's, for good. Its results stay.

    Only its owner and the organizers may, and not while an unfinished tournament uses it.
    """
    with open_hall(server, data) as client:
        bot = full_reference(client, bot)
        deleted = client.bots.DeleteBot(bots_pb2.DeleteBotRequest(bot=bot))
    freed, stored = deleted.freed_bytes, deleted.stored_bytes
    if as_json:
        print_json(
            {"versions": list(deleted.versions), "freed_bytes": freed, "stored_bytes": stored}
        )
        return
    if deleted.versions:
        say(f"Deleted {', '.join(deleted.versions)}, which frees {_size_text(freed)}.")
    else:
        say(f"{bot} was deleted already.")
    say(f"{bot.partition('/')[0]} now stores {_size_text(stored)}.")


def _size_text(size: int) -> str:
    if size < KB:
        return f"{size} bytes"
    return f"{size / KB:,.1f} KB" if size < MB else f"{size / MB:,.1f} MB"
