"""An invitation: all that a worker needs to find a hall, trust it, and be let in."""

import hashlib
import re
from typing import NamedTuple, Self

from turnhall.errors import InputError, Unreachable

# The certificate is known by its fingerprint, so its name needn't be the machine's.
CERTIFICATE_NAME = "workers.turnhall.invalid"
HOST = r"[A-Za-z0-9_.-]+|\[[0-9A-Fa-f:.]+\]"

_FINGERPRINT_DIGITS = 40
_FORM = re.compile(
    rf"([\w-]+)@((?:{HOST}):(\d{{1,5}}))/([0-9a-f]{{{_FINGERPRINT_DIGITS}}})", re.ASCII
)
_TIMEOUT_S = 10


def fingerprint_of(certificate: str) -> str:
    import ssl

    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(certificate)).hexdigest()[:_FINGERPRINT_DIGITS]


class Invitation(NamedTuple):
    token: str
    address: str
    fingerprint: str

    def text(self) -> str:
        return f"{self.token}@{self.address}/{self.fingerprint}"

    @classmethod
    def parse(cls, text: str) -> Self:
        """No message quotes the text, which holds a secret."""
        found = _FORM.fullmatch("".join(text.split()).strip("'\""))
        if not found or int(found[3]) >= 2**16:
            raise InputError(
                "that is no whole invitation. Copy all that `turnhall invite` printed on the "
                "hall's machine."
            )
        return cls(found[1], found[2], found[4])

    def fetch_certificate(self) -> bytes:
        """The hall's, as PEM, once it has the right fingerprint. The token is not sent.

        This starts nothing of gRPC's, so it may come before a fork.
        """
        import ssl

        host, _, port = self.address.rpartition(":")
        try:
            shown = ssl.get_server_certificate((host.strip("[]"), int(port)), timeout=_TIMEOUT_S)
        except ssl.SSLError:
            shown = ""
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", "") or error
            raise Unreachable(
                f"no answer from a hall at {self.address} ({cause}). Is `turnhall serve` running "
                "there, and does its firewall let that port through?"
            ) from None
        if not shown or fingerprint_of(shown) != self.fingerprint:
            raise InputError(
                f"what answers at {self.address} is not the hall that made this invitation, so "
                "nothing was sent to it. Make a new one with `turnhall invite`."
            )
        return shown.encode()
