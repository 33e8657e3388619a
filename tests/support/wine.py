"""Runs tests on Windows Python under Wine: `python3 tests/run.py --wine [PYTEST ARGUMENTS]`.

For Debian, with the packages in `SYSTEM_PACKAGES`. Wine sees two drives: C: in the tools folder, and L:,
which is the checkout. Python and `sh` come from conda-forge. It has no native git for Windows, so that
is built from Debian's source.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from tests.support.tools import CHECKOUT, TOOLS, install_conda, run_installer, tool

SYSTEM_PACKAGES = "wine wine64 gcc-mingw-w64-x86-64-win32 make"
# From 3.12 on, Python calls functions that Wine 8 lacks.
_PYTHON = "3.11"
_MINGW = "x86_64-w64-mingw32"
_PATH = r"C:\python;C:\python\Scripts;C:\python\Library\bin;C:\git;C:\sh\Library\usr\bin"


def wine(folder, *command, **options):
    """With an environment and a home of its own."""
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder / "home"),
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(folder / "prefix"),
        "WINEPATH": _PATH,
        "WINEDEBUG": "-all",
        # Wine's own C library lacks functions that NumPy calls, so Microsoft's is used.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe=",
        # The checkout's own compiled files name the same sources by their Linux paths.
        "PYTHONPYCACHEPREFIX": r"C:\compiled",
        "PYTHONUTF8": "1",  # As tests/run.py sets it.
    }
    # Through pipes, since Windows Python cannot start on a Linux file as its output.
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(["wine", *command], env=environment, **streams, **options) as child:
        child.stdin.close()
        while output := child.stdout.read1():
            sys.stdout.buffer.write(output)
            sys.stdout.flush()
    return child.returncode


def install(folder):
    drive = folder / "prefix" / "drive_c"
    for made in (drive, folder / "home", folder / "prefix" / "dosdevices"):
        made.mkdir(parents=True)
    # Left to itself, Wine would add Z: for the whole machine.
    (folder / "prefix" / "dosdevices" / "c:").symlink_to("../drive_c")
    assert wine(folder, "winecfg", "-v", "win10", cwd=drive) == 0
    install_conda(drive / "python", f"python={_PYTHON}", platform="win-64")
    install_conda(drive / "sh", "m2-bash", platform="win-64")
    shutil.copytree(tool("windows-git", build_git) / "bin", drive / "git")
    templates = drive / "share" / "git-core" / "templates"
    shutil.copytree("/usr/share/git-core/templates", templates, ignore=shutil.ignore_patterns("*.sample"))
    # Rust's standard library asks for this function, which Wine 8 has only under its older name.
    exports = folder / "bcryptprimitives.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    library = drive / "windows" / "system32" / "bcryptprimitives.dll"
    if not library.exists():
        run_installer(f"{_MINGW}-gcc", "-shared", exports, "-o", library)


def build_git(folder):
    libraries, work = folder / "work" / "libraries" / "Library", folder / "work"
    install_conda(libraries.parent, "zlib", "libiconv", platform="win-64")
    with tarfile.open(debian_source("git", work)) as archive:
        archive.extractall(work, filter="data")
    (source,) = work.glob("git-*/")
    settings = ["uname_S=MINGW", "uname_R=3", "MSYSTEM=MINGW64", "USE_LIBPCRE=", "USE_NED_ALLOCATOR="]
    settings += [f"NO_{part}=1" for part in ("CURL", "OPENSSL", "GETTEXT", "EXPAT")]
    settings += [f"CC={_MINGW}-gcc", f"AR={_MINGW}-ar", f"RC={_MINGW}-windres -O coff"]
    settings += [f"CFLAGS=-w -I{libraries}/include", f"LDFLAGS=-s -static-libgcc -L{libraries}/bin"]
    shutil.copy(libraries / "bin" / "zlib.dll", libraries / "bin" / "libz.dll")
    for header in ("NTSecAPI.h", "Psapi.h", "tlHelp32.h"):  # Linux minds the letter case.
        (libraries / "include" / header).write_text(f"#include <{header.lower()}>\n")
    run_installer("make", f"-j{os.cpu_count()}", "git.exe", *settings, cwd=source)
    (folder / "bin").mkdir()
    for name in ("git", "git-upload-pack", "git-receive-pack"):
        shutil.copy(source / "git.exe", folder / "bin" / f"{name}.exe")
    protector = subprocess.check_output([f"{_MINGW}-gcc", "-print-file-name=libssp-0.dll"], text=True)
    shutil.copy(protector.strip(), folder / "bin")
    for name in ("zlib", "iconv", "charset"):
        shutil.copy(libraries / "bin" / f"{name}.dll", folder / "bin")
    shutil.rmtree(work)


def debian_source(package, folder):
    """The package's upstream archive, from this machine's mirrors. Apt's own lists are left as they are."""
    line = "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(REPO_URI) $(RELEASE) main"
    mirrors = subprocess.check_output(["apt-get", "indextargets", "--format", line, "Origin: Debian"])
    (folder / "sources.list").write_bytes(mirrors)
    (folder / "lists" / "partial").mkdir(parents=True)
    places = {"Etc::SourceList": folder / "sources.list", "Etc::SourceParts": "-"}
    places |= {"State::Lists": folder / "lists", "Cache": folder}
    apt = ["apt-get", *(f"-oDir::{name}={place}" for name, place in places.items())]
    run_installer(*apt, "update")
    run_installer(*apt, "source", "--download-only", package, cwd=folder)
    return next(folder.glob("*.orig.tar.xz"))


def install_checkout(folder):
    """Again whenever pyproject.toml changes. Windows' own pip has to write `locator.exe`."""
    wanted, done = (
        hashlib.sha256((CHECKOUT / "pyproject.toml").read_bytes()).hexdigest(),
        folder / "installed",
    )
    if not (done.exists() and done.read_text() == wanted):
        packages = folder / "prefix" / "drive_c" / "python" / "Lib" / "site-packages"
        uv = [sys.executable, "-m", "uv", "--system-certs", "pip", "install", "--target", packages]
        windows = ["--python-platform", "windows", "--python-version", _PYTHON, "--only-binary", ":all:"]
        wheels = ["-r", "pyproject.toml", "--extra", "test", "pip", "hatchling", "editables"]
        run_installer(*uv, *windows, *wheels, cwd=CHECKOUT)
        pip = ["python", "-m", "pip", "install", "-q", "--no-index", "--no-deps", "--no-build-isolation"]
        assert wine(folder, *pip, "--editable", "L:\\", cwd=CHECKOUT) == 0
        done.write_text(wanted)


def main(arguments):
    if not all(map(shutil.which, ("wine", f"{_MINGW}-gcc", "make"))):
        return f"--wine needs Debian's packages: apt-get install {SYSTEM_PACKAGES}"
    try:
        folder = tool(f"wine-python-{_PYTHON}", install)
    except pytest.skip.Exception:
        return f"Windows Python could not be set up. The reason is in a .log file in {TOOLS}."
    checkout = Path(folder, "prefix", "dosdevices", "l:")
    checkout.unlink(missing_ok=True)
    checkout.symlink_to(CHECKOUT)
    install_checkout(folder)
    return wine(
        folder, "python", "-m", "pytest", "--quick", "-o", r"cache_dir=C:\pytest", *arguments, cwd=CHECKOUT
    )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
