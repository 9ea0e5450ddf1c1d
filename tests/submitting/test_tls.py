"""gRPC over TLS, with a certificate made here."""

import datetime
import ipaddress

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from tests.support.hall import Hall
from tests.support.processes import free_port, run_cli
from tests.support.redis_server import redis_url
from turnhall.cli.common.listening import check_fit_for_grpc
from turnhall.client.proxies import proxy_variable


def write_certificate(folder, key=None):
    key = key or ec.generate_private_key(ec.SECP256R1())
    digest = None if isinstance(key, ed25519.Ed25519PrivateKey) else hashes.SHA256()
    name = x509.Name.from_rfc4514_string("CN=a test's hall")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(loopback, critical=False).sign(key, digest)
    pem = serialization.Encoding.PEM
    (folder / "cert.pem").write_bytes(certificate.public_bytes(pem))
    (folder / "key.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return folder / "cert.pem", folder / "key.pem"


def test_only_a_client_that_trusts_the_certificate_gets_through(tmp_path):
    certificate, key = write_certificate(tmp_path)
    own = {"TURNHALL_CONFIG": str(tmp_path / "config")}
    trusting = own | {"TURNHALL_TLS_CA": str(certificate)}
    with redis_url(tmp_path / "redis") as url:
        hall = Hall(tmp_path, url)
        try:
            tls = ("--tls-cert", certificate, "--tls-key", key)
            other = f"127.0.0.2:{free_port()}"
            server = hall.start(
                "coordinator", "--with-referee", "--grpc", hall.address, *tls, "--grpc", other
            )
            hall.await_listening(server, hall.address)
            secure, token = f"grpcs://{hall.address}", ("--token", hall.admin_token)
            assert "You are admin" in run_cli("login", secure, *token, env=trusting).stdout
            assert run_cli("user", "add", "anna", env=trusting).stdout.startswith("th_")
            assert "TURNHALL_TLS_CA" in run_cli("user", "list", env=own, status=3).stderr
            by_name = ("--server", secure.replace("127.0.0.1", "localhost"))
            assert "TURNHALL_TLS_CA" in run_cli("workers", *by_name, env=own, status=3).stderr
            misnamed = run_cli("workers", "--server", f"grpcs://{other}", env=trusting, status=3)
            assert "for another name" in misnamed.stderr
            closed = f"http://127.0.0.1:{free_port()}"
            proxied = {"http_proxy": closed, "https_proxy": closed, "no_proxy": ""}
            assert "anna" in run_cli("user", "list", env=trusting | proxied).stdout
            assert "grpcs://" in run_cli("login", hall.address, *token, env=own, status=3).stderr
        finally:
            hall.stop()


@pytest.mark.parametrize("command", ["serve", "referee"])
@pytest.mark.parametrize(
    ("kind", "key"),
    [
        ("Ed25519", ed25519.Ed25519PrivateKey.generate()),
        ("P-521", ec.generate_private_key(ec.SECP521R1())),
    ],
)
def test_a_key_that_no_client_could_use_is_refused_at_the_start(tmp_path, command, kind, key):
    certificate, key_file = write_certificate(tmp_path, key)
    tls = ("--tls-cert", certificate, "--tls-key", key_file)
    done = run_cli(command, *tls, env={"TURNHALL_HTTP": "127.0.0.1:0"}, status=2)
    assert f"a key of the kind {kind}" in done.stderr


def test_rsa_and_p384_keys_are_taken(tmp_path):
    for key in (rsa.generate_private_key(65537, 2048), ec.generate_private_key(ec.SECP384R1())):
        assert check_fit_for_grpc(write_certificate(tmp_path, key)) is None


@pytest.mark.parametrize(
    ("variable", "address", "is_used"),
    [
        ("http_proxy", "grpcs://hall.example:50051", False),
        ("https_proxy", "grpcs://hall.example:50051", True),
        ("grpc_proxy", "grpcs://hall.example:50051", True),
        ("https_proxy", "hall.example:50051", False),
        ("https_proxy", "grpcs://[::1]:50051", False),
    ],
)
def test_only_tls_to_another_machine_goes_through_a_proxy(monkeypatch, variable, address, is_used):
    for name in ("grpc_proxy", "https_proxy", "http_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, "http://proxy.example:3128")
    assert proxy_variable(address) == (variable if is_used else "")
