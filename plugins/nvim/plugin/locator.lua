if vim.g.loaded_locator then
  return
end
vim.g.loaded_locator = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("locator needs Neovim 0.11 or newer.", vim.log.levels.WARN)
  return
end

local command = vim.api.nvim_create_user_command

local function argument(call)
  return call.args ~= "" and call.args or nil
end

local function lines(call)
  return call.range > 0 and { call.line1, call.line2 } or nil
end

command("Locate", function(call)
  if call.range > 0 and call.args == "" then
    require("locator").similar({ line = call.line1, quickfix = call.bang })
  else
    require("locator").locate(call.args, { quickfix = call.bang })
  end
end, { nargs = "?", bang = true, range = true, desc = "Find code by what it does" })

command("LocateRefs", function(call)
  require("locator").references({ target = argument(call), quickfix = call.bang })
end, { nargs = "?", bang = true, desc = "List the uses of a symbol" })

command("LocateOutline", function(call)
  require("locator").outline({ path = argument(call), quickfix = call.bang })
end, { nargs = "?", bang = true, complete = "file", desc = "List the symbols of this file, or of a folder" })

command("Why", function(call)
  require("locator").why({ target = argument(call), lines = lines(call) })
end, { nargs = "?", range = true, desc = "Show why this code is here" })

command("WhyAsk", function(call)
  require("locator").ask(call.args, { lines = lines(call) })
end, { nargs = "?", range = true, desc = "Ask a question about this code" })

command("WhyLine", function()
  require("locator").toggle_line_reason()
end, { desc = "Switch the reason at the end of the line off or on" })

command("Recall", function(call)
  require("locator").recall(call.args, { quickfix = call.bang })
end, { nargs = "?", bang = true, desc = "Search conversations and decisions" })

vim.api.nvim_create_autocmd("BufReadCmd", {
  group = vim.api.nvim_create_augroup("locator", {}),
  pattern = "locator://*",
  callback = function(event)
    require("locator.pages").read(event.buf)
  end,
})

if vim.g.locator_autostart ~= false and vim.g.locator_autostart ~= 0 then
  vim.lsp.enable("locator")
end
