"""Redis as operators set it up: with TLS, odd passwords, replicas and Sentinels."""

import contextlib
import datetime
import ipaddress
import socket
import subprocess
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.processes import free_port, is_listening, wait_for
from turnhall.runtime.programs import find_program

# Every character that means something in a URL, to kombu or to a shell, with a word to look for.
ODD_PASSWORD = "hush:p@ss/w;o?r#d &=+[é] 100%"


class Certificates(NamedTuple):
    issuer: object
    certificate: object
    key: object

    def redis_settings(self):
        return {
            "tls-cert-file": self.certificate,
            "tls-key-file": self.key,
            "tls-ca-cert-file": self.issuer,
            "tls-replication": "yes",
        }

    def environment(self):
        names = ("TURNHALL_REDIS_CA", "TURNHALL_REDIS_CERT", "TURNHALL_REDIS_KEY")
        return dict(zip(names, map(str, self), strict=True))


def certificates(folder):
    """A private issuer, and its certificate for 127.0.0.1 alone."""
    issuer_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)

    def signed(name, own_key, *extensions):
        builder = x509.CertificateBuilder(
            x509.Name.from_rfc4514_string("CN=issuer"),
            x509.Name.from_rfc4514_string(f"CN={name}"),
            own_key.public_key(),
            x509.random_serial_number(),
            now - day,
            now + day,
        )
        identifiers = (
            x509.SubjectKeyIdentifier.from_public_key(own_key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key()),
        )
        for extension in (*extensions, *identifiers):
            builder = builder.add_extension(extension, isinstance(extension, x509.BasicConstraints))
        return builder.sign(issuer_key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)

    made = Certificates(folder / "issuer.pem", folder / "redis.pem", folder / "redis.key")
    signs = x509.KeyUsage(*[False] * 5, True, True, False, False)
    made.issuer.write_bytes(signed("issuer", issuer_key, x509.BasicConstraints(True, None), signs))
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    made.certificate.write_bytes(signed("redis", key, loopback))
    plain = (serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    made.key.write_bytes(key.private_bytes(serialization.Encoding.PEM, *plain))
    return made


class Server(NamedTuple):
    process: subprocess.Popen
    port: int


@contextlib.contextmanager
def redis_server(folder, *lines, tls=None, sentinel=False):
    """`lines` are those of its configuration file."""
    folder.mkdir(parents=True, exist_ok=True)
    port = free_port()
    settings = {"bind": "127.0.0.1", "dir": folder, "logfile": "redis.log", "port": port}
    if tls:
        settings |= {"port": 0, "tls-port": port, **tls.redis_settings()}
    if not sentinel:
        settings |= {"save": "", "appendonly": "yes", "repl-diskless-sync-delay": 0}
    text = "\n".join([*(f'{name} "{value}"' for name, value in settings.items()), *lines])
    (folder / "redis.conf").write_text(text + "\n", encoding="utf-8")
    program = find_program(("redis-server", "valkey-server"), "redis-server")
    process = subprocess.Popen([program, folder / "redis.conf", *["--sentinel"] * sentinel])
    try:
        wait_for(lambda: process.poll() is not None or is_listening(f"127.0.0.1:{port}"), "Redis")
        assert process.poll() is None
        yield Server(process, port)
    finally:
        process.kill()
        process.wait()


@contextlib.contextmanager
def dead_address():
    """A port of ours where nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"
