import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from locator.agents.configs import Config, Uneditable

ENTRY = {"command": '/opt/my "tools"/löcator', "args": ["mcp"]}
KEYS = ["servers", "locator"]

EXACT = [
    (".json", '{\n  "servers": {\n    "other": {"env": {}}\n  }\n}\n'),
    (".json", '{\n\t"servers": {\n\t\t"other": 1, // why\n\t},\n\t/* "x": 1 */\n}'),
    (".json", '// top\n{\n    "a": "http://x/*y*/,]" // about a\n}\n// end'),
    (".json", '{"servers": {"other": [1,2,],"n":1e400}}'),
    (".json", '\ufeff{\r\n  "a": 1\r\n}\r\n'),
    (".json", '{\n  "servers": {\n    // none yet\n  }\n}\n'),
    (".json", "{}"),
    (".toml", '# mine\nmodel = "x"  # why\n\n[servers.other]\nargs = [\n  "a", # one\n]\n\n# last\n'),
    (".toml", '[servers.other]\r\ncommand = ""\r\n\r\n[tui]\r\nx = nan\r\n'),
    (".toml", 'text = """\n[not.a.table]\n"""\n'),
    (".toml", ""),
    (
        ".yaml",
        "# mine\nservers:\n    other:   # why\n        args: [ a ]\n        env:\n\n# next\nz:   'q'\n",
    ),
    (".yaml", "servers: {other: 1}  # flow\n"),
    (".yaml", "a: |\n  text\n\n  more\nservers:\n  other: |\n    line\nz: 1\n"),
    (".yaml", "servers:  # none yet\nz: 1\n"),
    (".yaml", "# only a comment\n"),
]


@pytest.mark.parametrize(("suffix", "text"), EXACT)
def test_adding_and_removing_gives_back_the_same_text(suffix, text):
    config = Config(suffix, text)
    config.put(KEYS, ENTRY)
    again = Config(suffix, config.text)
    assert again.get(KEYS) == ENTRY
    again.put([*KEYS, "command"], "/new/locator")
    assert Config(suffix, again.text).get(KEYS) == {**ENTRY, "command": "/new/locator"}
    again.drop(KEYS)
    assert again.text == text


def test_a_comment_stays_on_the_line_that_it_explains():
    config = Config(".json", '{\n  "a": 1 // about a\n}')
    config.put(["b"], 2)
    assert config.text == '{\n  "a": 1, // about a\n  "b": 2\n}'


@pytest.mark.parametrize(
    ("suffix", "text", "left"),
    [
        (
            ".toml",
            '[servers.locator]\ncommand = "x"\n[servers.locator.env]\nA = "b"\n\n# about tui\n[tui]\nx = 1\n',
            "\n# about tui\n[tui]\nx = 1\n",
        ),
        (".toml", '[servers."locator"]\na = 1\n[[projects."/a.b:c]"]]\n', '[[projects."/a.b:c]"]]\n'),
        (".toml", 'servers = {locator = {command = "x"}}\nz = 1\n', "z = 1\n"),
        (
            ".yaml",
            "servers:\n  locator:\n    args:\n    - mcp\n  # about b\n  b: 1\n",
            "servers:\n  # about b\n  b: 1\n",
        ),
        (".json", '{"servers": { // mine\n "locator": 1, "b": 2}}', '{"servers": { // mine\n "b": 2}}'),
    ],
)
def test_an_entry_in_the_middle_goes_without_its_neighbours_comments(suffix, text, left):
    config = Config(suffix, text)
    config.drop(KEYS)
    assert config.text == left


@pytest.mark.parametrize("names", ["[]", "[a]", "\n  - a", "\n    - a\n    - b  # why", "", "null"])
def test_a_yaml_list_grows_in_any_of_its_spellings(names):
    config = Config(".yaml", f"plugins:\n  enabled: {names}\n  disabled: [c]\n")
    before = config.get(["plugins", "enabled"]) or []
    config.put(["plugins", "enabled", len(before)], "locator")
    assert Config(".yaml", config.text).data == {
        "plugins": {"enabled": [*before, "locator"], "disabled": ["c"]}
    }


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".json", '{"a": 1'),
        (".json", "{,}"),
        (".json", "[1]"),
        (".json", '{"servers": [1]}'),
        (".json", '{"a": ' + "[" * 5000 + "]" * 5000 + "}"),
        (".toml", "a = "),
        (".yaml", "a: [1\nb: 2"),
        (".yaml", "base: &shared\n  other: 1\nservers: *shared\n"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_edited_safely_is_refused(suffix, text):
    with pytest.raises(Uneditable):
        Config(suffix, text).put(KEYS, ENTRY)


VALUES = st.recursive(
    st.none() | st.integers() | st.text('a/*",]}\\\n', max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text('a/"', max_size=3), inner, max_size=3)
    ),
    max_leaves=8,
)


@settings(database=None, deadline=None)
@given(st.dictionaries(st.text('a/"', max_size=3), VALUES), st.sampled_from([None, 1, 4, "\t"]))
def test_any_json_keeps_its_data_and_comes_back(data, indent):
    text = json.dumps(data, indent=indent)
    config = Config(".json", text)
    config.put(KEYS, ENTRY)
    assert json.loads(config.text) == {**data, "servers": {"locator": ENTRY}}
    config.drop(KEYS)
    assert config.text == text
