"""gRPC over TLS, with a certificate made here."""

import datetime
import ipaddress

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.hall import Hall
from tests.support.processes import run_cli
from tests.support.redis_server import redis_url


def write_certificate(folder):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=a test's hall")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(loopback, critical=False).sign(key, hashes.SHA256())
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
            server = hall.start("coordinator", "--with-referee", "--grpc", hall.address, *tls)
            hall.await_listening(server, hall.address)
            secure, token = f"grpcs://{hall.address}", ("--token", hall.admin_token)
            assert "You are admin" in run_cli("login", secure, *token, env=trusting).stdout
            assert run_cli("user", "add", "anna", env=trusting).stdout.startswith("th_")
            assert "TURNHALL_TLS_CA" in run_cli("user", "list", env=own, status=3).stderr
            by_name = ("--server", secure.replace("127.0.0.1", "localhost"))
            assert "TURNHALL_TLS_CA" in run_cli("workers", *by_name, env=own, status=3).stderr
            assert "grpcs://" in run_cli("login", hall.address, *token, env=own, status=3).stderr
        finally:
            hall.stop()
