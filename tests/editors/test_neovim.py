"""The plugin in a real, headless Neovim."""

import json
import shutil
import subprocess

import pytest

from tests.support.cli import LOCATOR
from tests.support.repo import Repo
from tests.support.shop import REASON, REQUEST, SUBJECT
from tests.support.tools import CHECKOUT, conda_tool

PLUGIN = CHECKOUT / "plugins" / "nvim"
INSTALL = f"vim.opt.runtimepath:append([[{PLUGIN}]])\n"
PRELUDE = """
seen = { notes = {} }
vim.notify = function(message) table.insert(seen.notes, message) end
function await(condition) assert(vim.wait(120000, condition, 10), "the condition never held") end
function keys(typed) vim.api.nvim_feedkeys(vim.keycode(typed), "mtx", false) end
function text(buf) return table.concat(vim.api.nvim_buf_get_lines(buf or 0, 0, -1, false), "\\n") end
function float()
  return vim.iter(vim.api.nvim_list_wins()):find(function(win) return vim.fn.win_gettype(win) == "popup" end)
end
function attached() await(function() return vim.lsp.get_clients({ bufnr = 0 })[1] end) end
function in_page()
  await(function() return vim.fn.bufname():find("^locator://") and vim.fn.line(".") > 1 end)
end

-- Types `typed`, and takes the first entry of the picker that holds `wanted`.
function choose(typed, wanted)
  local done = false
  vim.ui.select = function(items, opts, on_choice)
    seen.offered = vim.tbl_map(opts.format_item, items)
    on_choice(vim.iter(items):find(function(item) return opts.format_item(item):find(wanted, 1, true) end))
    done = true
  end
  keys(typed)
  await(function() return done end)
end
"""


@pytest.fixture
def nvim(shop, tmp_path):
    """Runs Lua in the repository, and returns what it put in `seen`."""
    program = conda_tool("nvim=0.12") / "bin" / "nvim"

    def run(lua, *files, init=INSTALL):
        (tmp_path / "init.lua").write_text(PRELUDE + init)
        (tmp_path / "test.lua").write_text(
            f"""vim.schedule(function()
              local ok, problem = xpcall(function() {lua} end, debug.traceback)
              seen.problem = not ok and problem or vim.v.errmsg
              io.stdout:write(vim.json.encode(seen))
              vim.cmd("qall!")
            end)""",
            encoding="utf-8",
        )
        done = subprocess.run(
            [program, "--headless", "-u", tmp_path / "init.lua", *files, "-S", tmp_path / "test.lua"],
            cwd=shop.repo.root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        seen = json.loads(done.stdout)
        assert not seen["problem"], (seen, done.stderr)
        return seen

    return run


def test_locate_pick_land_and_hover(nvim):
    seen = nvim("""
        choose(":Locate retry backoff<CR>", "backoff_delay")
        seen.place = { vim.fn.expand("%:t"), vim.fn.line("."), vim.fn.expand("<cword>") }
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
        """,
        "client.py",
    )
    assert seen["why"].startswith("# Why client.py:9") and REASON in seen["why"]
    assert seen["turn"].startswith("## You") and REQUEST in seen["turn"]
    assert seen["options"] == ["nofile", False, False, False]
    assert "Add inventory client" in seen["commit"]
    assert not list(home.rglob("*.md"))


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


def test_vim_pack_installs_it_as_the_manual_says(nvim, tmp_path):
    source = Repo.create(tmp_path / "locator")
    shutil.copytree(PLUGIN, source.root / "plugins" / "nvim")
    source.commit("Start")
    manual = (CHECKOUT / "docs" / "editors.md").read_text(encoding="utf-8")
    recipe = manual.partition("-- vim.pack\n")[2].partition("\n\n")[0].replace("URL", source.root.as_uri())
    init = "vim.fn.confirm = function() return 1 end\n" + recipe
    assert nvim('choose(":Locate backoff<CR>", "backoff_delay")', init=init)["offered"]
