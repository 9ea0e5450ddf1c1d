"""`turnhall bot download`: a version's files, as the hall builds them."""

import shutil
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from turnhall.bots.bundle import unpack
from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import DataOption, JsonFlag, ServerOption
from turnhall.cli.common.output import print_json, say
from turnhall.cli.common.versions import full_reference, newest_kept, versions_of
from turnhall.client.transfers import fetch_file
from turnhall.errors import InputError
from turnhall.files.names import clean_name
from turnhall.v1 import bots_pb2


def bot_download(
    bot: Annotated[
        str, Argument(metavar="BOT", help="[OWNER/]NAME[@VERSION]. Default: the newest version.")
    ],
    out: Annotated[
        Path | None, Option(metavar="PATH", help="A new folder or .zip. Default: NAME-vVERSION.")
    ] = None,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Fetch a version's source. Only its owner and the organizers may."""
    with open_hall(server, data) as client:
        version = newest_kept(versions_of(client, full_reference(client, bot)))
        if version.state == bots_pb2.VERSION_STATE_DELETED:
            raise InputError(f"{version.reference} was deleted, so the hall has no source.")
        if version.remote or "/" not in version.reference:
            raise InputError(f"{version.reference} was never uploaded, so the hall has no source.")
        if not version.bundle_hash:
            raise InputError("only its owner and the organizers see a bot's source.")
        name = clean_name(version.name, "a bot's name", forbidden="/")
        out = out or Path(f"{name}-v{version.version}")
        if out.exists() or out.is_symlink():
            raise InputError(f"{out} already exists, and is left alone. Give another --out.")
        archive = fetch_file(client, version.bundle_hash, bot=version.reference)
    if out.suffix.lower() == ".zip":
        shutil.copyfile(archive, out)
    else:
        unpack(archive, out)
    if as_json:
        print_json({"reference": version.reference, "hash": version.bundle_hash, "path": str(out)})
    else:
        say(f"Saved {version.reference} in {out}.")
