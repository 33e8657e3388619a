"""Paths that are never read."""

import re
from collections.abc import Collection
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

_TEMPLATE = re.compile(
    r"(?:^|[/.])env(?:[._-][^/]*)?[._-](?:example|sample|template|tmpl|tpl|dist)$|"
    r"(?:^|/)\.?(?:example|sample|template)\.env$",
    re.IGNORECASE,
)
_TEMPLATE_WORDS = ("example", "sample", "template", "tmpl", "tpl", "dist", "env")
_ENDINGS = tuple(f"/{ending}" for ending in ENDINGS)


@cache
def _names() -> re.Pattern[str]:
    return re.compile("|".join(map(translate, NAMES)))


def is_env_template(path: str) -> bool:
    """Such as .env.example, which lists a project's variables for everyone to read."""
    return path.lower().endswith(_TEMPLATE_WORDS) and _TEMPLATE.search(path) is not None


class DenyList:
    def __init__(self, settings: PrivacySettings, templates: Collection[str] = ()) -> None:
        """`templates` are those that git tracks. Their names do not deny them; their folders still can."""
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
        self._templates = frozenset(templates)
        self.stamp = repr((NAMES, ENDINGS, settings, *sorted(templates)))
        """Changes when the list does."""

    def denies(self, path: str) -> bool:
        """Takes a path from the project's root, or an absolute one for a file outside it."""
        is_template = path in self._templates
        path = path.lower().replace("\\", "/").lstrip("/")
        if self._added(path):
            return True
        names = path.split("/")[: -1 if is_template else None]
        built_in = f"/{path}".endswith(_ENDINGS) or any(map(_names().match, names))
        return built_in and not self._allowed(path)
