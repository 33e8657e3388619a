"""The plugin in a real, headless Neovim, with no other plugin."""

import re
import shutil

import pytest

from locator import Project
from tests.support.cli import LOCATOR
from tests.support.neovim import INSTALL, PLUGIN, bundled
from tests.support.repo import Repo
from tests.support.shop import REASON, REQUEST, SUBJECT
from tests.support.tools import CHECKOUT


def test_locate_pick_land_and_hover(nvim):
    seen = nvim("""
        choose(":Locate retry backoff<CR>", "backoff_delay")
        seen.place = place()
        attached()
        repeat
          keys("K")
          await(float)
          seen.hover = text(vim.api.nvim_win_get_buf(float()))
          vim.api.nvim_win_close(float(), true)
        until not seen.hover:find("still reading")
    """)
    assert seen["offered"][0].split() == ["backoff_delay", "client.py:6"]
    assert seen["place"] == ["client.py", 6, "backoff_delay"]
    assert all(part in seen["hover"] for part in (SUBJECT, REQUEST, REASON))


def test_why_leads_to_a_conversation_that_has_no_file(nvim, home):
    seen = nvim(
        """
        keys("ggO# unsaved<CR># lines<Esc>/uniform<CR>:Why<CR>")
        await(float)
        seen.why = text()
        keys("<CR>")
        in_page()
        seen.turn = table.concat(vim.fn.getline(".", vim.fn.line(".") + 2), "\\n")
        seen.options = { vim.bo.buftype, vim.bo.swapfile, vim.bo.modifiable, vim.bo.modeline }
        keys(":Why HEAD~1<CR>")
        await(float)
        seen.commit = text()
        keys("qq")
        vim.ui.input = function(_, on_answer) on_answer("why not a fixed delay?") end
        keys("9GVj:WhyAsk<CR>")
        await(float)
        seen.answer = text()
        keys("q:Why HEAD~1..HEAD<CR>")
        await(float)
        seen.brief = text()
        keys("G<CR>")
        in_page()
        vim.v.errmsg = "" -- Neovim's Markdown plugin sets it, silently, when a buffer is loaded again.
        """,
        "client.py",
    )
    assert seen["why"].startswith("# Why client.py:9") and REASON in seen["why"]
    assert seen["turn"].startswith("## You") and REQUEST in seen["turn"]
    assert seen["options"] == ["nofile", False, False, False]
    assert "Add inventory client" in seen["commit"]
    assert seen["answer"].startswith("# Why client.py:9-10\n\n*why not a fixed delay?*")
    assert REASON in seen["answer"]
    assert "1 with a known conversation" in seen["brief"] and "**Asked**" in seen["brief"]
    assert not list(home.rglob("*.md"))


def test_the_reason_follows_the_cursor_and_keeps_out_of_the_way(nvim):
    seen = nvim(
        """
        local function shown()
          local namespace = vim.api.nvim_create_namespace("locator.reason")
          return vim.tbl_map(function(mark) return { mark[2] + 1, vim.trim(mark[4].virt_text[1][1]) } end,
            vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, { details = true }))
        end
        local function on(line) await(function() return (shown()[1] or {})[1] == line end) return shown() end
        attached()
        vim.api.nvim_input("ggO# unsaved<Esc>8G")
        seen.quote = on(8)
        vim.api.nvim_input("5G4G")
        seen.subject = on(4)
        vim.api.nvim_input("A")
        await(function() return vim.fn.mode() == "i" end)
        seen.typing = shown()
        vim.api.nvim_input("<Esc>")
        on(4)
        vim.cmd.WhyLine()
        seen.off = { shown(), vim.g.locator_line_reason }
        vim.cmd.WhyLine()
        on(4)
        """,
        "client.py",
    )
    ((_, quote),) = seen["quote"]
    assert quote.startswith("“") and REASON in quote
    assert seen["subject"] == [[4, "Add inventory client"]]
    assert seen["typing"] == [] and seen["off"] == [[], False]


def test_a_live_search_keeps_the_ranking_and_cancels_what_it_replaces(nvim, shop):
    """Up to where a picker takes over. test_neovim_pickers.py has the rest."""
    seen = nvim("""
        local list, found
        package.loaded.snacks = {}
        package.loaded["locator.pickers.snacks"] = { open = function(opened) list = opened end }
        keys(":Locate<CR>")
        seen.events = {}
        local function late() table.insert(seen.events, "late answer") end
        local function keep(items) found = items end
        vim.api.nvim_create_autocmd("LspRequest", { callback = function(event)
          table.insert(seen.events, event.data.request.type)
          if #seen.events == 1 then
            vim.schedule(function() list.search.ask("delay cap", keep) end)
          end
        end })
        list.search.ask("never sent", late)
        list.search.ask("sent, then cancelled", late)
        await(function() return found end)
        seen.found = vim.tbl_map(function(item) return item.label end, found)
        found[1].references()
        await(function() return list.items end)
        seen.references = list.title
    """)
    ranked = Project(shop.repo.root).locate("delay cap", k=30).results
    assert seen["found"] == [hit.breadcrumb or hit.path for hit in ranked]
    assert seen["events"][:2] == ["pending", "cancel"] and "late answer" not in seen["events"]
    assert seen["references"] == f"References to {ranked[0].breadcrumb}"


def test_references_and_outlines_without_a_picker(nvim):
    seen = nvim(
        """
        keys("ggOdef unsaved(): pass<Esc>")
        choose(":LocateOutline<CR>", "backoff_delay")
        seen.outline, seen.symbol = seen.offered, place()
        choose(":LocateRefs<CR>", "time.sleep")
        seen.use = place()
        choose(":LocateOutline .<CR>", "fetch")
        seen.in_project = place()
        """,
        "client.py",
        init=INSTALL + 'vim.g.locator_picker = "telescop"',
    )
    assert [row.split()[0] for row in seen["outline"]] == ["unsaved", "backoff_delay", "fetch"]
    assert seen["symbol"] == ["client.py", 7, "backoff_delay"]
    assert seen["use"] == ["client.py", 19, "backoff_delay"]
    assert seen["in_project"] == ["client.py", 11, "fetch"]
    assert 'g:locator_picker is "telescop"' in seen["notes"][-1]


def test_results_fill_the_quickfix_list_in_their_order(nvim):
    seen = nvim("""
        choose(":Locate delay cap<CR>", "no such entry")
        seen.picker = seen.offered
        keys(":Locate! delay cap<CR>")
        await(function() return vim.bo.buftype == "quickfix" end)
        seen.code = vim.tbl_map(function(item) return item.text end, vim.fn.getqflist())
        keys(":cclose<CR>:Recall! checkout worker retry same moment<CR>")
        await(function() return vim.bo.buftype == "quickfix" end)
        keys("<CR>")
        in_page()
        seen.page = table.concat(vim.fn.getline(".", vim.fn.line(".") + 8), "\\n")
        choose(":Recall inventory API drops requests<CR>", "You, to Claude Code")
        in_page()
    """)
    assert len(seen["code"]) > 1
    assert [entry.split()[0] for entry in seen["code"]] == [entry.split()[0] for entry in seen["picker"]]
    assert REASON in seen["page"]


def test_lenses_and_actions_open_in_the_editor(nvim):
    seen = nvim(
        """
        attached()
        await(function() return #vim.lsp.codelens.get({ bufnr = 0 }) == 2 end)
        keys("6G")
        vim.lsp.codelens.run()
        await(float)
        seen.why = text()
        keys("q")
        choose("gra", "Find similar code")
        await(function() return table.concat(seen.offered):find("client.py:10") end)
        choose(":6Locate<CR>", "fetch")
        seen.similar = vim.fn.expand("<cword>")
        choose("gra", "Open the conversation")
        in_page()
        """,
        "client.py",
    )
    assert seen["why"].startswith("# Why backoff_delay")
    assert seen["similar"] == "fetch"


def test_checkhealth_and_help(nvim, tmp_path):
    shutil.copytree(PLUGIN / "doc", tmp_path / "help" / "doc")
    seen = nvim(
        f"""
        attached()
        await(function() return next(require("locator.client").statuses) end)
        await(function() return require("locator").status() == "" end)
        vim.cmd.checkhealth("locator")
        await(function() return text():find("code index") end)
        seen.health = text()
        vim.opt.runtimepath:prepend([[{tmp_path / "help"}]])
        vim.cmd.helptags([[{tmp_path / "help" / "doc"}]])
        vim.cmd.help("locator.txt")
        for link in text():gmatch("|(%S+)|") do
          vim.cmd.help(link)
        end
        vim.cmd.help(":Recall")
        seen.help = vim.fn.expand("%:t")
        """,
        "client.py",
    )
    assert "the server runs in" in seen["health"] and "ERROR" not in seen["health"]
    assert seen["help"] == "locator.txt"


def test_a_missing_command_is_explained(nvim):
    seen = nvim(
        'keys(":Locate retry<CR>") vim.cmd.checkhealth("locator") '
        'await(function() return text():find("was not found") end)',
        "client.py",
        init=INSTALL + 'vim.lsp.config("locator", { cmd = { "absent", "lsp" } })',
    )
    assert [note for note in seen["notes"] if "`absent` was not found" in note]


def test_a_command_in_the_checkout_is_never_chosen(nvim, shop):
    planted = shop.repo.root / "locator"
    planted.write_text("#!/bin/sh\n")
    planted.chmod(0o755)
    init = 'vim.env.PATH = ".::" .. vim.env.PATH\n' + INSTALL
    seen = nvim("seen.program = vim.lsp.config.locator.cmd[1]", init=init)
    planted.unlink()
    assert seen["program"] == LOCATOR


@pytest.mark.parametrize("manager", ["vim.pack", "lazy.nvim"])
def test_it_installs_as_the_manual_says(nvim, tmp_path, manager):
    source = Repo.create(tmp_path / "locator")
    shutil.copytree(PLUGIN, source.root / "plugins" / "nvim")
    source.commit("Start")
    manual = (CHECKOUT / "docs" / "editors.md").read_text(encoding="utf-8")
    recipe = re.search(rf"-- {manager}\n(.*?)\n(\n|```)", manual, re.S)[1].replace(
        "URL", source.root.as_uri()
    )
    if manager == "vim.pack":
        init = "vim.fn.confirm = function() return 1 end\n" + recipe
    else:
        quiet = "{ headless = { process = false, log = false, task = false } }"
        init = f"vim.opt.runtimepath:prepend([[{bundled(manager)}]])\n"
        init += f'require("lazy").setup({{ {recipe} }}, {quiet})'
    assert nvim('choose(":Locate backoff<CR>", "backoff_delay")', init=init)["offered"]
