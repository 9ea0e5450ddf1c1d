"""The settings of the port at which `serve` takes invited workers. They stay in the data folder."""

import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from turnhall.client.invitations import CERTIFICATE_NAME
from turnhall.errors import InputError
from turnhall.local.folder import write_private


class WorkerPort(Struct, frozen=True):
    listen: str
    address: str
    """Where workers reach it."""
    key: str
    certificate: str


def read_worker_port(path: Path) -> WorkerPort | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=WorkerPort)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError:
        raise InputError(
            f"{path} is damaged. Run `turnhall invite --close`, and invite the workers again."
        ) from None


def write_worker_port(path: Path, port: WorkerPort) -> None:
    write_private(path, msgspec.json.encode(port).decode() + "\n")


def new_key_and_certificate() -> tuple[str, str]:
    """It is valid at any time, so that neither its age nor a wrong clock cuts a worker off."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, pem = ec.generate_private_key(ec.SECP256R1()), serialization.Encoding.PEM
    name = x509.Name.from_rfc4514_string(f"CN={CERTIFICATE_NAME}")
    since, until = (datetime.datetime(year, 1, 1, tzinfo=datetime.UTC) for year in (1970, 9999))
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(since)
        .not_valid_after(until)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(CERTIFICATE_NAME)]), False)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return private.decode(), certificate.public_bytes(pem).decode()
