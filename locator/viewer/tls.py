"""The certificate and key with which `locator serve` speaks HTTPS."""

import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from locator.errors import LocatorError


@dataclass(frozen=True)
class Certificate:
    chain: Path
    key: Path | None = None
    """None if it lies in the same file."""

    def check(self) -> None:
        """Before the address is printed, and in words: OpenSSL says only "PEM lib"."""
        key = self.key or self.chain

        def refuse_passphrase() -> NoReturn:
            raise LocatorError(
                f"The key in {key} has a passphrase. `openssl pkey -in KEY -out NEW` removes it."
            )

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        try:
            context.load_cert_chain(self.chain, self.key, refuse_passphrase)
        except ssl.SSLError as error:
            if b"-----BEGIN CERTIFICATE-----" not in self.chain.read_bytes():
                problem = f"{self.chain} holds no certificate in PEM form. Give one with --cert."
            elif b"PRIVATE KEY-----" not in key.read_bytes():
                problem = f"{key} holds no private key in PEM form. Give one with --key."
            elif error.reason in ("KEY_VALUES_MISMATCH", "KEY_TYPE_MISMATCH", "NO_CERTIFICATE_ASSIGNED"):
                problem = f"The key in {key} does not belong to the first certificate in {self.chain}."
            else:
                problem = f"The certificate in {self.chain} or the key in {key} cannot be used: {error}."
            raise LocatorError(problem) from None
