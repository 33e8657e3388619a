import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from tests.support.lsp import editing, until
from tests.support.repo import Repo
from tests.support.shop import CLIENT

CART = '''\
class Cart:
    def add_discount(self, coupon):
        """Lower the price by the coupon's share."""
        self.price *= 1 - coupon.share
'''


def named(symbols, name):
    return next(symbol for symbol in symbols if symbol.name == name)


async def test_symbols_by_intent_land_on_the_name(editor, repo):
    repo.write("cart.py", CART)
    first = (await editor.symbols("lower price coupon"))[0]
    assert (first.name, first.container_name) == ("add_discount", "Cart › add_discount")
    assert first.kind == lsp.SymbolKind.Method
    document, start = editor.at("cart.py", "def $0add_discount")
    assert (first.location.uri, first.location.range.start) == (document.uri, start)
    assert await editor.symbols(" ") == await editor.symbols("x" * 100_000) == []


async def test_a_query_without_shared_words_is_answered_by_meaning(with_model, repo, monkeypatch):
    repo.commit("Start", {"cart.py": CART, "client.py": CLIENT})
    monkeypatch.setenv("LOCATOR_EMBEDDING_BACKGROUND", "true")
    async with editing(repo.root) as editor:
        assert "embedding" in [status["state"] for status in editor.statuses]
        assert (await editor.symbols("cheaper with a voucher"))[0].name == "add_discount"


async def test_places_hold_in_an_unsaved_buffer(editor):
    function = CLIENT[CLIENT.index("def backoff_delay") : CLIENT.index("def fetch")]
    for text in ("# new\n\f\n# \u2028\n" + CLIENT, CLIENT.replace(function, "") + "\n\n" + function):
        editor.show("client.py", text)
        found = named(await editor.symbols("backoff delay"), "backoff_delay")
        assert found.location.range.start == editor.at("client.py", "def $0backoff_delay")[1]
    similar = await editor.ask("locate", like=editor.place("client.py", "def $0backoff_delay"))
    names = [hit["symbol"] for hit in similar["results"]]
    assert "fetch" in names and "backoff_delay" not in names


async def test_changes_made_outside_the_editor_are_seen(editor, repo, cli):
    repo.git("switch", "-qc", "cart")
    repo.commit("Add a cart", {"cart.py": CART})
    assert named(await editor.symbols("coupon"), "add_discount")
    repo.git("switch", "-q", "main")
    assert await editor.symbols("coupon") == []
    cli("index", "--rebuild", "--no-vectors")
    assert named(await editor.symbols("backoff"), "backoff_delay")


async def test_several_folders_come_and_go(shop, tmp_path):
    other = Repo.create(tmp_path / "other ü#1")
    other.commit("Add a cart", {"cart.py": CART, "sub/note.txt": "nothing"})
    (link := tmp_path / "link").symlink_to(shop.repo.root)
    async with editing(link) as editor:

        def change(added=(), removed=()):
            folders = [
                [lsp.WorkspaceFolder(root.as_uri(), root.name) for root in side] for side in (added, removed)
            ]
            event = lsp.WorkspaceFoldersChangeEvent(*folders)
            editor.client.workspace_did_change_workspace_folders(lsp.DidChangeWorkspaceFoldersParams(event))

        async def files():
            return [symbol.location.uri for symbol in await editor.symbols("coupon backoff")]

        cart = (other.root / "cart.py").as_uri()
        change(added=[other.root, other.root / "sub"])
        await editor.ready(other.root)
        assert (await files()).count(cart) == 1
        assert (link / "client.py").as_uri() in await files()
        editor.show(cart, CART)
        assert "Add a cart" in await editor.hover(cart, "def $0add_discount")
        change(removed=[other.root])
        assert cart in await files()
        change(removed=[other.root / "sub"])
        assert cart not in await files()


async def test_a_plain_folder_is_untouched_until_it_is_searched(tmp_path):
    (tmp_path / "cart.py").write_text(CART)
    async with editing(tmp_path, ready=False) as editor:
        assert await editor.hover("cart.py", "def $0add_discount") is None
        assert await editor.symbols("coupon") == []
        assert not (tmp_path / ".locator").exists()
        await editor.ask("locate", query="coupon")
        await until(lambda: editor.statuses[-1]["state"] == "ready")
        assert (await editor.ask("locate", query="coupon"))["results"][0]["symbol"] == "add_discount"


async def test_locate_takes_filters_and_names_what_is_wrong(editor):
    answer = await editor.ask("locate", query="backoff", paths=["test_*"], k=1, future="ignored")
    assert [hit["path"] for hit in answer["results"]] == ["test_client.py"]
    wrong = {
        "k must be a whole": {"k": "3"},
        "k must be from": {"k": 0},
        "list of strings": {"paths": "*.py"},
    }
    wrong |= {"A place is": {"like": {"range": 1}}, "not in an open project": {"root": "file:///nowhere"}}
    for complaint, params in wrong.items():
        with pytest.raises(JsonRpcException, match=complaint):
            await editor.ask("locate", query="backoff", **params)


async def test_outlines_are_given_only_for_the_chosen_languages(repo):
    repo.commit("Start", {"cart.py": CART, "main.go": "package main\n\nfunc main() {}\n"})
    async with editing(repo.root, options={"document_symbols": ["py"]}) as editor:

        async def outline(path):
            params = lsp.DocumentSymbolParams(lsp.TextDocumentIdentifier(editor.uri(path)))
            return await editor.client.text_document_document_symbol_async(params)

        (cart,) = await outline("cart.py")
        assert (cart.name, [child.name for child in cart.children]) == ("Cart", ["add_discount"])
        assert not await outline("main.go")


async def test_matching_lines_land_on_the_match(editor, repo):
    repo.write("cart.py", CART)
    found = await editor.ask("locate", query=r"coupon\W", mode="regex", k=1)
    (first,) = found["results"]
    assert (first["breadcrumb"], found["left_out"]) == ("Cart › add_discount", 2)
    assert first["location"]["range"]["start"] == {"line": 1, "character": 27}
