"""Programs that take a password without naming it. An option such as `--password` needs no row here."""

from locator.privacy.values import any_of

_GAP = r"(?:[ \t]|\\\r?\n)+"
_WORD = r"""(?:[^\s|;&"'`]|"[^"\n]*"|'[^'\n]*')+"""
_OPERAND = r"""[^\s|;&`-][^\s|;&`]*"""
_USER = r"""["']?[^\s:%/"']*"""

OPTIONS = (
    # The programs, and what stands right before the password. A dot joins a program and its subcommand.
    ("mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mysqlpump mariadb mariadb-dump", "-p"),
    ("7z 7za 7zz rar unrar", "-h?p"),
    ("sshpass", "-p(?: )?"),
    ("(?:docker|podman|buildah|skopeo|nerdctl|oras|crane|registry|az|oc|cf|fly|argocd).login", "-p "),
    ("mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell beeline", "-p "),
    ("twine rabbitmqadmin couchbase-cli rdesktop useradd usermod", "-p "),
    ("xfreerdp wlfreerdp", "/p:"),
    ("sqlcmd bcp osql isql tsql mosquitto_pub mosquitto_sub ipmitool zip unzip", "-P(?: )?"),
    ("redis-cli valkey-cli keydb-cli redis-benchmark", "-a "),
    ("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd", "-w "),
    ("security.add-(?:generic|internet)-password", "-w "),
    ("security.(?:create|unlock)-keychain", "-p "),
    ("plink pscp putty", "-pw "),
    ("snmpwalk snmpget", "-[cAX] "),
    ("ssh-keygen", "-[NP] "),
    ("openssl", "(?:-k |pass:)"),
    ("curl", rf"(?:-[a-zA-Z]*u(?: )?|-U |--(?:proxy-)?user(?: |=)){_USER}:"),
    ("etcdctl", rf"--user(?: |=){_USER}:"),
    ("https? xh ab", rf"(?:-[aA] |--auth(?: |=)){_USER}:"),
    ("lftp", "-u [\\w.@-]+,"),
    ("smbclient rpcclient", rf"-U(?: )?{_USER}%"),
    ("net.use", r"/user:\S+ "),
    ("(?:gh|wrangler|fly).secrets?.(?:set|put)", "(?:-b|--body)(?: |=)"),
    (
        "kubectl.create.secret oc.create.secret",
        r"""--from-literal(?: |=)["']?[\w.-]*(?i:key|token|secret)=""",
    ),
    ("nmcli mysqladmin", "password "),
)
OPERANDS = (
    # The programs, and how many arguments stand between them and the password.
    ("vault.login vault.operator.unseal snmp-server.community", 0),
    ("rabbitmqctl.(?:add_user|change_password|authenticate_user) wpa_passphrase", 1),
    ("htpasswd.-[a-zA-Z]*(?:nb|bn|nB?b)[a-zA-Z]*", 1),
    ("htpasswd.-[a-mo-zA-Z]*b[a-mo-zA-Z]* mosquitto_passwd.-b mc.alias.set.\\S+", 2),
    ("ConvertTo-SecureString(?:.-String)?", 0),
)
READING_STDIN = any_of(
    r"sudo.-k?S [^\n|]*(?:--password-stdin|--with-token|passwd.--stdin|secret.(?:create|put|set))"
)
"""What a password is piped into."""


def _programs(names: str) -> str:
    return rf"\b{any_of(names).replace('.', ' ')}(?:\.exe)?"


def patterns() -> list[tuple[str, str]]:
    """For each row, a pattern whose group starts the password, and a simpler one to screen texts with."""
    found = [(names, rf"(?:{_GAP}{_WORD})*?{_GAP}{option.replace(' ', _GAP)}") for names, option in OPTIONS]
    found += [(names, rf"(?:{_GAP}{_OPERAND}){{{count}}}{_GAP}") for names, count in OPERANDS]
    return [
        (rf"{_programs(names)}{before}([^\s|;&<>-])", _programs(names) + "[ \t]") for names, before in found
    ]
