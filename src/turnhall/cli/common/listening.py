"""What the commands that listen share: their options, TLS, and the web site of a local hall."""

import logging
import socket
import ssl
from pathlib import Path
from typing import Annotated

from typer import Option

from turnhall.cli.common.logs import set_up_logs
from turnhall.cli.common.output import notice
from turnhall.errors import HallEnded, InputError
from turnhall.local.control import Welcome
from turnhall.runtime.addresses import address_of, is_loopback

HttpOption = Annotated[
    str, Option(envvar="TURNHALL_HTTP", metavar="HOST:PORT", help="Where the web site listens.")
]
MetricsOption = Annotated[
    str,
    Option(
        envvar="TURNHALL_METRICS",
        metavar="HOST:PORT",
        help="Where to serve /metrics and /healthz. Default: nowhere.",
    ),
]
TlsCertOption = Annotated[
    Path | None,
    Option(envvar="TURNHALL_TLS_CERT", metavar="FILE", help="A certificate chain, as PEM."),
]
TlsKeyOption = Annotated[
    Path | None, Option(envvar="TURNHALL_TLS_KEY", metavar="FILE", help="Its private key, as PEM.")
]


def tls_pair(certificate: Path | None, key: Path | None) -> tuple[Path, Path] | None:
    if certificate is None and key is None:
        return None
    if certificate is None or key is None:
        raise InputError("TLS needs both --tls-cert and --tls-key.")
    for path in (certificate, key):
        path.open("rb").close()
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except ssl.SSLError:
        raise InputError(
            f"{certificate} and {key} are not a certificate and its key, as PEM with no password."
        ) from None
    return certificate.absolute(), key.absolute()


def check_fit_for_grpc(tls: tuple[Path, Path] | None) -> None:
    """A server would start with an Ed25519 or P-521 key, and no gRPC client could reach it."""
    if tls is None:
        return
    from cryptography.hazmat.primitives.asymmetric import ec, rsa
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    # `tls_pair` has had it checked.
    key = load_pem_private_key(tls[1].read_bytes(), None, unsafe_skip_rsa_key_validation=True)
    if isinstance(key, ec.EllipticCurvePrivateKey):
        kind = {"secp521r1": "P-521"}.get(key.curve.name, key.curve.name)
    else:
        kind = type(key).__name__.removesuffix("PrivateKey")
    if not isinstance(key, rsa.RSAPrivateKey) and kind not in ("secp256r1", "secp384r1"):
        raise InputError(
            f"{tls[0]} has a key of the kind {kind}, which gRPC's clients can't use. "
            "Get a certificate with an RSA, P-256 or P-384 key."
        )


def warn_if_exposed(address: str, tls: tuple[Path, Path] | None) -> None:
    if not tls and not is_loopback(address):
        logging.getLogger("turnhall.notices").warning(
            "%s has no TLS, so tokens cross the network in the clear. See --tls-cert.", address
        )


def serve_site(bound: socket.socket, welcome: Welcome, tls: tuple[Path, Path] | None) -> None:
    from turnhall_services.web.server import serve_web

    set_up_logs("web")
    notice(f"Web:   http{'s' if tls else ''}://{address_of(bound)}/ (Ctrl-C stops the hall)")
    serve_web(bound, welcome.address, "", welcome.web_token, tls, welcome.has_ended)
    if welcome.has_ended():
        raise HallEnded
