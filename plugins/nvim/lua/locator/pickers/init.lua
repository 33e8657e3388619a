-- Chooses the picker. Each module here has `open(list)`, and maps REFERENCES_KEY to an item's `references`.
local client = require("locator.client")

---@class locator.Item
---@field label string
---@field detail string
---@field filename? string missing from a notice, which only tells why there is no result
---@field lnum? integer
---@field col? integer in bytes, from 1
---@field markdown? string previewed in place of the file
---@field open? fun()
---@field references? fun()

---@class locator.List
---@field title string
---@field items? locator.Item[] all that there is, for the picker to filter
---@field search? locator.Search in place of `items`: decides the items and their order for each query
---@field query? string
---@field is_prose? boolean whether previews are wrapped

local M = { REFERENCES_KEY = "<C-o>" }

-- Many have snacks.nvim only for its other parts, so it comes last.
M.NAMES = { "telescope", "fzf-lua", "snacks" }

local function is_installed(name)
  return pcall(require, name) and (name ~= "fzf-lua" or vim.fn.executable("fzf") == 1)
end

---One of NAMES, or "select" for vim.ui.select().
---@return string name
---@return string? problem with g:locator_picker
function M.chosen()
  local wanted = vim.g.locator_picker
  if wanted == nil then
    return vim.iter(M.NAMES):find(is_installed) or "select"
  elseif wanted == "select" or vim.list_contains(M.NAMES, wanted) and pcall(require, wanted) then
    return wanted
  end
  local choices = ("an installed one of %s, or select"):format(table.concat(M.NAMES, ", "))
  return "select", ("g:locator_picker is %s. Set it to %s"):format(vim.inspect(wanted), choices)
end

---Whether the picker can search as you type.
function M.is_live()
  return M.chosen() ~= "select"
end

---@param list locator.List
function M.open(list)
  local name, problem = M.chosen()
  if problem then
    client.notify(problem, vim.log.levels.WARN)
  end
  require("locator.pickers." .. name).open(list)
end

---The buffer that holds an item's file. Lines count in it, and it may differ from the disk.
---@param item locator.Item
function M.buffer(item)
  return vim.iter(vim.api.nvim_list_bufs()):find(function(buf)
    return vim.api.nvim_buf_is_loaded(buf) and vim.api.nvim_buf_get_name(buf) == item.filename
  end)
end

return M
