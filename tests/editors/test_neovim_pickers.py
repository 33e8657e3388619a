"""The real pickers. No package registry has Telescope or fzf-lua.

So those two are tested only where LOCATOR_TEST_NVIM_PLUGINS names a folder with clones of them.
"""

import re
from pathlib import Path

import pytest

from locator import Project
from tests.support.environment import MACHINE
from tests.support.neovim import INSTALL, bundled
from tests.support.shop import REASON
from tests.support.tools import conda_tool

CLONES = MACHINE.get("LOCATOR_TEST_NVIM_PLUGINS")
# What a person sees, whichever picker draws it.
SCREEN = """
vim.o.columns, vim.o.lines = 200, 50
function floats()
  return vim.iter(vim.api.nvim_list_wins()):filter(function(win)
    return vim.fn.win_gettype(win) == "popup" and not vim.api.nvim_win_get_config(win).hide
  end):map(function(win) return text(vim.api.nvim_win_get_buf(win)) end):join("\\n")
end
function sees(wanted)
  await(function() seen.screen = floats() return seen.screen:find(wanted, 1, true) end)
  return seen.screen
end
function lands(name)
  await(function() return floats() == "" and vim.fn.bufname():find(name) and vim.fn.mode() == "n" end)
  return place()
end
press = vim.api.nvim_input
"""
QUERY = "voucher delay cap"


def add(folder):
    return f"vim.opt.runtimepath:append([[{Path(folder).resolve()}]])"


def snacks():
    return [add(bundled("snacks.nvim"))]


def telescope():
    set_up = 'require("telescope").setup({ defaults = { sorting_strategy = "ascending" } })'
    return [add(f"{CLONES}/telescope.nvim"), add(f"{CLONES}/plenary.nvim"), set_up]


def fzf_lua():
    fzf = conda_tool("fzf=0.73") / "bin"
    return [add(f"{CLONES}/fzf-lua"), f"vim.env.PATH = [[{fzf}:]] .. vim.env.PATH"]


@pytest.mark.parametrize("picker", [snacks, telescope, fzf_lua] if CLONES else [snacks])
def test_results_come_as_you_type(nvim, shop, picker):
    shop.repo.commit("Add a cart", {"web/my cart.py": "def lower(coupon):\n    return coupon.voucher\n"})
    seen = nvim(
        f"""
        attached()
        keys("ggO# unsaved<Esc>")
        press(":Locate zzzqqq<CR>")
        sees("Nothing matches.")
        press(("<BS>"):rep(6) .. "voucher")
        sees("lower  my cart.py:1  web/")
        sees("return coupon.voucher")
        press(" delay cap")
        sees("test_client.py:4")
        seen.ranked = sees("client.py:7")
        press(("<BS>"):rep({len(QUERY)}) .. "backoff_delay")
        await(function() return not floats():find("my cart.py") end)
        sees("# unsaved")
        press("<C-o>")
        sees("fetch  client.py:19  time.sleep(backoff_delay(attempt))")
        press("time.sleep")
        await(function() return not floats():find("test_client.py:") end)
        press("<CR>")
        seen.use = lands("client.py")

        press(":Locate voucher<CR>")
        sees("return coupon.voucher")
        press("<C-v>")
        seen.split = {{ lands("cart")[1], vim.fn.winnr("$") }}

        press(":Recall checkout worker retry same moment<CR>")
        sees([[{REASON}]])
        sees("bounds the wait") -- Only the preview has room for it.
        press("<CR>")
        lands("^locator://")
        """,
        "client.py",
        init="\n".join([INSTALL, SCREEN, *picker()]),
    )
    ranked = Project(shop.repo.root).locate(QUERY, k=30).results
    # The unsaved line moves what is in client.py down by one.
    places = [f"{Path(hit.path).name}:{hit.line + (hit.path == 'client.py')}" for hit in ranked]
    assert re.findall(r"(?:my cart|\w+)\.py:\d+", seen["ranked"]) == places and len(places) > 2
    assert seen["use"] == ["client.py", 19, "backoff_delay"]
    assert seen["split"] == ["my cart.py", 2]
    assert not [note for note in seen["notes"] if "indexing" not in note]
