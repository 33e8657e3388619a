"""The real Telescope, fzf-lua and snacks.nvim, from the folder that LOCATOR_TEST_NVIM_PLUGINS names."""

import re
from pathlib import Path

import pytest

from locator import Project
from tests.support.environment import MACHINE
from tests.support.neovim import INSTALL
from tests.support.shop import REASON
from tests.support.tools import conda_tool

PLUGINS = {
    "telescope": ["telescope.nvim", "plenary.nvim"],
    "fzf-lua": ["fzf-lua"],
    "snacks": ["snacks.nvim"],
}
SET_UP = {"telescope": 'require("telescope").setup({ defaults = { sorting_strategy = "ascending" } })'}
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


@pytest.mark.parametrize("picker", PLUGINS)
def test_results_come_as_you_type(nvim, shop, picker):
    shop.repo.commit("Add a cart", {"my cart.py": "def lower(price, coupon):\n    return coupon.voucher\n"})
    folder = Path(MACHINE["LOCATOR_TEST_NVIM_PLUGINS"]).resolve()
    init = [f"vim.opt.runtimepath:append([[{folder / name}]])" for name in PLUGINS[picker]]
    init += [f"vim.env.PATH = [[{conda_tool('fzf=0.73') / 'bin'}:]] .. vim.env.PATH", SET_UP.get(picker, "")]
    seen = nvim(
        f"""
        attached()
        keys("ggO# unsaved<Esc>")
        press(":Locate zzzqqq<CR>")
        sees("Nothing matches.")
        press(("<BS>"):rep(6) .. "voucher")
        sees("my cart.py:1")
        sees("return coupon.voucher")
        press(" delay cap")
        sees("test_client.py:4")
        seen.ranked = sees("client.py:7")
        press(("<BS>"):rep({len(QUERY)}) .. "backoff_delay")
        await(function() return not floats():find("my cart.py") end)
        sees("# unsaved")
        press("<C-o>")
        sees("time.sleep(backoff_delay(attempt))  client.py:19  in fetch")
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
        press("<CR>")
        lands("^locator://")
        """,
        "client.py",
        init="\n".join([INSTALL, SCREEN, *init]),
    )
    ranked = Project(shop.repo.root).locate(QUERY, k=30).results
    # The unsaved line moves what is in client.py down by one.
    places = [f"{hit.path}:{hit.line + (hit.path == 'client.py')}" for hit in ranked]
    assert re.findall(r"(?:my cart|\w+)\.py:\d+", seen["ranked"]) == places and len(places) > 2
    assert seen["use"] == ["client.py", 19, "backoff_delay"]
    assert seen["split"] == ["my cart.py", 2]
    assert not [note for note in seen["notes"] if "indexing" not in note]
