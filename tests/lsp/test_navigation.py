from lsprotocol import types as lsp

from tests.support.lsp import CURSOR, editing

FILES = {
    "net.py": "def send(body):\n    return encode(body)\n\n\ndef encode(body):\n    return body\n",
    "mail.py": "def send():\n    pass\n\n\nsend()\n",
    "app.py": 'from net import send\n\n\ndef main():\n    print("😀", send(1))\n',
    "main.go": "package main\n\nfunc main() { main() }\n",
}


def places(locations):
    return [
        (one.uri.rpartition("/")[2], one.range.start.line, one.range.start.character) for one in locations
    ]


async def test_definitions_references_and_calls_hold_in_unsaved_buffers(repo):
    repo.commit("Start", FILES)
    async with editing(repo.root, options={"navigation": ["py"]}) as editor:
        client = editor.client
        editor.show("app.py", "# new\n" + FILES["app.py"].replace("print(", "print(0, "))
        editor.show("net.py", "\n\n" + FILES["net.py"])
        at = editor.at("app.py", f"se{CURSOR}nd(1)")
        assert places(await client.text_document_definition_async(lsp.DefinitionParams(*at))) == [
            ("net.py", 2, 4)
        ]

        params = lsp.ReferenceParams(lsp.ReferenceContext(include_declaration=True), *at)
        found = await client.text_document_references_async(params)
        assert places(found) == [("net.py", 2, 4), ("app.py", 1, 16), ("app.py", 5, 19)]

        (item,) = await client.text_document_prepare_call_hierarchy_async(lsp.CallHierarchyPrepareParams(*at))
        (caller,) = await client.call_hierarchy_incoming_calls_async(
            lsp.CallHierarchyIncomingCallsParams(item)
        )
        (callee,) = await client.call_hierarchy_outgoing_calls_async(
            lsp.CallHierarchyOutgoingCallsParams(item)
        )
        assert (caller.from_.name, caller.from_ranges[0].start.line) == ("main", 5)
        assert (callee.to.name, callee.to.selection_range.start.line) == ("encode", 6)

        in_go = lsp.DefinitionParams(*editor.at("main.go", f"{{ ma{CURSOR}in"))
        assert not await client.text_document_definition_async(in_go)


async def test_the_pickers_request_works_without_the_setting(repo):
    repo.commit("Start", FILES)
    async with editing(repo.root) as editor:
        assert not editor.capabilities.references_provider and not editor.capabilities.definition_provider
        named = await editor.ask("refs", **editor.place("app.py", f"se{CURSOR}nd(1)"))
        assert named == await editor.ask("refs", target="net.py:send")
        assert [one["location"]["range"]["start"]["line"] for one in named["results"]] == [0, 4]
        assert named["targets"][0]["location"]["uri"] == editor.uri("net.py")

        around = await editor.ask("refs", **editor.place("net.py", f"ret{CURSOR}urn encode"), calls=True)
        (used,) = around["results"]
        assert used["definition"]["symbol"] == "encode" and used["location"]["range"]["start"]["line"] == 4
