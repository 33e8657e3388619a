import ipaddress
import ssl
import subprocess
from datetime import UTC, datetime, timedelta

import httpx2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    NoEncryption,
    PrivateFormat,
)

from locator import LocatorError
from locator.viewer.tls import Certificate
from tests.support.cli import LOCATOR
from tests.support.netns import loopback_only
from tests.support.web import running


@pytest.fixture
def pem(tmp_path):
    """A folder with a self-signed certificate for 127.0.0.1, its key, and some that will not do."""
    key, other = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    name, now, day = x509.Name.from_rfc4514_string("CN=test"), datetime.now(UTC), timedelta(days=1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    files = {
        "cert": certificate.public_bytes(Encoding.PEM),
        "der": certificate.public_bytes(Encoding.DER),
        "key": key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()),
        "locked": key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, BestAvailableEncryption(b"words")),
        "other": other.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()),
    }
    for file, data in (files | {"both": files["key"] + files["cert"]}).items():
        (tmp_path / file).write_bytes(data)
    return tmp_path


def test_the_server_speaks_https(repo, tokens, pem):
    secret, trust = tokens.add("dev")[1], ssl.create_default_context(cafile=pem / "cert")
    with (
        httpx2.Client(verify=trust, timeout=120, trust_env=False) as client,
        running(repo.root, "serve", "--port", 0, "--cert", pem / "cert", "--key", pem / "key") as address,
    ):
        plain = address.replace("https:", "http:")
        with pytest.raises(httpx2.TransportError):
            client.get(plain)
        headers = {"Authorization": f"Bearer {secret}"}
        assert client.get(f"{address}/api/v1/memories", headers=headers).json()["total"] == 0
        assert client.post(address, data={"token": secret}, headers={"Origin": plain}).status_code == 403
        entered = client.post(address, data={"token": secret}, headers={"Origin": address})
        assert "Secure" in entered.headers["set-cookie"].split("; ")
        assert "Sign out" in client.get(address + entered.headers["location"]).text


def test_files_that_will_not_do_are_refused_in_words(cli, pem):
    Certificate(pem / "both").check()
    for cert, key, words in [
        ("cert", None, "no private key"),
        ("key", "cert", "no certificate"),
        ("der", "key", "no certificate in PEM form"),
        ("cert", "other", "does not belong"),
        ("cert", "locked", "passphrase"),
    ]:
        with pytest.raises(LocatorError, match=words):
            Certificate(pem / cert, key and pem / key).check()
    refused = cli("serve", "--key", pem / "key", code=2)
    assert "--cert" in refused.stderr and not refused.stdout


@pytest.mark.parametrize("encrypted", [False, True])
def test_it_warns_when_it_listens_beyond_loopback_unencrypted(repo, tokens, pem, encrypted):
    tokens.add("dev")
    command = [LOCATOR, "serve", "--host", "0.0.0.0", *(["--cert", pem / "both"] if encrypted else [])]
    with loopback_only() as net:
        server = net.start(command, cwd=repo.root, stderr=subprocess.PIPE, text=True)
        net.wait_for_port(7437)
        server.terminate()
        assert ("not encrypted" in server.communicate(timeout=120)[1]) != encrypted
