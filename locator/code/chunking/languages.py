"""Which language a file is in. Languages carry the names of the grammar pack."""

import re

from locator.regex import regex

TEXT = "text"
MARKDOWN = "markdown"
RST = "rst"
NOTEBOOK = "jupyter"
COMPONENTS = ("astro", "svelte", "vue")

# An entry with a leading dot is an extension or a dotfile; any other is a whole file name.
FILES = {
    "ada": ".adb .ads",
    "asm": ".asm .s",
    "astro": ".astro",
    "bash": ".sh .bash .zsh .ksh .bats .bashrc .bash_profile .zshrc .profile pkgbuild",
    "bicep": ".bicep",
    "c": ".c .h",
    "capnp": ".capnp",
    "clojure": ".clj .cljs .cljc .edn",
    "cmake": ".cmake cmakelists.txt",
    "commonlisp": ".lisp",
    "cpp": ".cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .inl .tpp .cppm .ixx .ino",
    "csharp": ".cs .csx",
    "css": ".css",
    "cuda": ".cu .cuh",
    "d": ".d",
    "dart": ".dart",
    "dockerfile": ".dockerfile dockerfile containerfile",
    "elisp": ".el",
    "elixir": ".ex .exs",
    "elm": ".elm",
    "erlang": ".erl .hrl",
    "fennel": ".fnl",
    "fish": ".fish",
    "fortran": ".f90 .f95 .f03 .f08",
    "fsharp": ".fs .fsx",
    "gdscript": ".gd",
    "gleam": ".gleam",
    "glsl": ".glsl .vert .frag",
    "go": ".go",
    "graphql": ".graphql .graphqls .gql",
    "groovy": ".groovy .gradle jenkinsfile",
    "haskell": ".hs",
    "haxe": ".hx",
    "hcl": ".hcl",
    "heex": ".heex",
    "hlsl": ".hlsl",
    "html": ".html .htm",
    "ini": ".ini .cfg",
    "java": ".java",
    "javascript": ".js .jsx .mjs .cjs",
    "json": ".json .jsonc",
    "jsonnet": ".jsonnet .libsonnet",
    "julia": ".jl",
    NOTEBOOK: ".ipynb",
    "kotlin": ".kt .kts",
    "latex": ".tex .sty",
    "lua": ".lua .rockspec",
    "luau": ".luau",
    "make": ".mk makefile gnumakefile",
    MARKDOWN: ".md .markdown .mdx .mdc",
    "meson": "meson.build",
    "nim": ".nim",
    "nix": ".nix",
    "objc": ".m .mm",
    "ocaml": ".ml",
    "ocaml_interface": ".mli",
    "odin": ".odin",
    "org": ".org",
    "pascal": ".pas",
    "perl": ".pl .pm",
    "php": ".php .phtml",
    "powershell": ".ps1 .psm1",
    "prisma": ".prisma",
    "proto": ".proto",
    "purescript": ".purs",
    "python": ".py .pyi .pyw sconstruct",
    "r": ".r",
    "racket": ".rkt",
    "rego": ".rego",
    RST: ".rst",
    "ruby": ".rb .rake .gemspec .ru gemfile rakefile podfile vagrantfile",
    "rust": ".rs",
    "scala": ".scala .sc .sbt",
    "scheme": ".scm .ss",
    "scss": ".scss",
    "solidity": ".sol",
    "sql": ".sql",
    "starlark": ".bzl .bazel .star",
    "svelte": ".svelte",
    "swift": ".swift",
    "tcl": ".tcl",
    "terraform": ".tf",
    "thrift": ".thrift",
    "toml": ".toml",
    "tsx": ".tsx",
    "twig": ".twig",
    "typescript": ".ts .mts .cts",
    "typst": ".typ",
    "verilog": ".v .sv .svh",
    "vhdl": ".vhd .vhdl",
    "vim": ".vim .vimrc",
    "vue": ".vue",
    "wgsl": ".wgsl",
    "xml": ".xml .xsd .xsl .csproj .plist",
    "yaml": ".yaml .yml",
    "zig": ".zig",
}
# Names that people and shebang lines use, beyond the extensions above.
ALIASES = {
    "c#": "csharp",
    "c_sharp": "csharp",
    "f#": "fsharp",
    "golang": "go",
    "shell": "bash",
    "dash": "bash",
    "node": "javascript",
    "nodejs": "javascript",
    "deno": "typescript",
    "bun": "typescript",
    "ts-node": "typescript",
    "luajit": "lua",
    "objective-c": "objc",
    "protobuf": "proto",
    "pwsh": "powershell",
    "pypy": "python",
    "uv": "python",
    "rscript": "r",
    "runghc": "haskell",
    "docker": "dockerfile",
    "notebook": NOTEBOOK,
    "restructuredtext": RST,
    "txt": TEXT,
}
# Extensions that two languages share: the other language, and what gives it away.
SHARED_EXTENSIONS = {
    ".h": (
        "cpp",
        re.compile(r"\n[ \t]*(?:template ?<|namespace[ \w:]*[{\n]|class \w|public:|using \w|#include <\w+>)"),
    ),
}

_BY_FILE = {entry: language for language, entries in FILES.items() for entry in entries.split()}
_SHEBANG = regex(r"#! ?\S*/(?:env +(?:-\S+ +|\w+=\S* +)*)?([A-Za-z-]+)")


def language_of(path: str, first_line: str = "") -> str:
    """The language by file name, extension or shebang; "text" if none tells."""
    name = path.replace("\\", "/").rpartition("/")[2].lower()
    stem, dot, extension = name.rpartition(".")
    by_stem = _BY_FILE.get(stem) if stem in ("dockerfile", "containerfile", "makefile") else None
    if language := _BY_FILE.get(name) or _BY_FILE.get(dot + extension) or by_stem:
        return language
    shebang = _SHEBANG.match(first_line)
    return (shebang and language_named(shebang[1])) or TEXT


def language_of_text(path: str, text: str) -> str:
    """As `language_of`, with the text deciding where an extension is shared."""
    shared = SHARED_EXTENSIONS.get(path[path.rfind(".") :].lower())
    if shared and shared[1].search("\n" + text):
        return shared[0]
    return language_of(path, text[:200].partition("\n")[0])


def language_named(name: str) -> str | None:
    """The language that a user means by a name, a nickname or an extension."""
    name = name.strip().lower().removeprefix(".")
    if name in FILES or name == TEXT:
        return name
    return ALIASES.get(name) or _BY_FILE.get("." + name) or _BY_FILE.get(name)
