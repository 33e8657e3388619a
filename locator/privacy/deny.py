"""Paths that are never read."""

import re
from fnmatch import translate
from functools import cache

from locator.errors import LocatorError
from locator.privacy.globs import check_patterns, matcher
from locator.settings.privacy import PrivacySettings

# A file or folder with one of these names is denied at any depth, in any case.
NAMES = (
    *(".env*", "*.env", "secrets", ".secrets", "secrets.json", "secrets.y*ml", "secrets.toml"),
    *("*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*.ovpn"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", ".ssh", ".gnupg"),
    *(".aws", ".azure", ".gcloud", ".kube", "kubeconfig", ".s3cfg", ".boto", ".dockercfg"),
    *("*credentials.json", "credentials.y*ml", "credentials.toml", "credentials.csv", "*accesskeys.csv"),
    *("*service?account*.json", "*serviceaccount*.json", "client_secret*.json"),
    *("*.tfstate", "*.tfstate.*", "*.tfvars", "*.tfvars.json"),
    *(".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials", ".vault-token"),
)
# Denied only as the end of a path: a folder called credentials usually holds code.
ENDINGS = ("credentials", ".docker/config.json")

_ENDINGS = tuple(f"/{ending}" for ending in ENDINGS)


@cache
def _names() -> re.Pattern[str]:
    return re.compile("|".join(map(translate, NAMES)))


class DenyList:
    def __init__(self, settings: PrivacySettings) -> None:
        for pattern in settings.deny:
            if pattern.startswith("!"):
                raise LocatorError(
                    f"privacy.deny: {pattern!r} would loosen the deny list. "
                    "Put exceptions in privacy.allow, in your own config file."
                )
        check_patterns(settings.deny, "privacy.deny")
        check_patterns(settings.allow, "privacy.allow")
        self._added = matcher(pattern.lower() for pattern in settings.deny)
        self._allowed = matcher(pattern.lower() for pattern in settings.allow)
        self.stamp = repr((NAMES, ENDINGS, settings))
        """Changes when the list does."""

    def denies(self, path: str) -> bool:
        """Takes a path from the project's root, or an absolute one for a file outside it."""
        path = path.lower().replace("\\", "/").lstrip("/")
        if self._added(path):
            return True
        built_in = f"/{path}".endswith(_ENDINGS) or any(map(_names().match, path.split("/")))
        return built_in and not self._allowed(path)
