if vim.g.loaded_locator then
  return
end
vim.g.loaded_locator = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("locator needs Neovim 0.11 or newer.", vim.log.levels.WARN)
  return
end

local command = vim.api.nvim_create_user_command

command("Locate", function(call)
  if call.range > 0 and call.args == "" then
    require("locator").similar({ line = call.line1, quickfix = call.bang })
  else
    require("locator").locate(call.args, { quickfix = call.bang })
  end
end, { nargs = "?", bang = true, range = true, desc = "Find code by what it does" })

command("Why", function(call)
  local lines = call.range > 0 and { call.line1, call.line2 } or nil
  require("locator").why({ target = call.args ~= "" and call.args or nil, lines = lines })
end, { nargs = "?", range = true, desc = "Show why this code is here" })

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
