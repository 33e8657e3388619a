-- Finds or starts the language server, and asks it things.
local M = {}

local START_MS = 30000
local SILENT_MS = 500

---The last `locator/status` of each project, by its folder.
M.statuses = {}

function M.notify(message, level)
  vim.notify("locator: " .. message, level or vim.log.levels.INFO)
end

---@return string? problem why the server cannot be started
function M.missing()
  local cmd = vim.lsp.config.locator.cmd
  if type(cmd) == "table" and vim.fn.executable(cmd[1]) == 0 then
    return ("`%s` was not found. Install locator, or give its path: see :help locator-config"):format(cmd[1])
  end
end

---The project of the current buffer, or else of the current folder.
function M.root()
  local markers = vim.lsp.config.locator.root_markers
  local cwd = vim.fn.getcwd()
  return vim.b.locator_root or vim.fs.root(0, markers) or vim.fs.root(cwd, markers) or cwd
end

---A server that is ready for requests. Says why if there is none.
---@param root? string default: the current project
---@return vim.lsp.Client?
function M.get(root)
  local attached = not root and vim.lsp.get_clients({ name = "locator", bufnr = 0 })[1]
  if attached then
    return attached
  end
  local problem = M.missing()
  if problem then
    return M.notify(problem, vim.log.levels.ERROR)
  end
  local is_file = not root and vim.bo.buftype == "" and vim.api.nvim_buf_get_name(0) ~= ""
  local config = vim.tbl_extend("force", vim.lsp.config.locator, { root_dir = root or M.root() })
  local client = vim.lsp.get_client_by_id(vim.lsp.start(config, { attach = is_file }) or -1)
  vim.wait(START_MS, function()
    return not client or client.initialized or client:is_stopped()
  end, 10)
  if client and client.initialized then
    return client
  end
  M.notify("the server did not start. See :checkhealth locator", vim.log.levels.ERROR)
end

---Says on the command line that a slow answer is on its way.
---@return fun() done
local function show_waiting()
  local is_done, is_shown = false, false
  vim.defer_fn(function()
    is_shown = not is_done and vim.fn.mode() == "n"
    if is_shown then
      vim.api.nvim_echo({ { "locator: reading…" } }, false, {})
    end
  end, SILENT_MS)
  return function()
    is_done = true
    if is_shown then
      vim.api.nvim_echo({ { "" } }, false, {})
    end
  end
end

---Calls `on_answer` with a complete answer: while the index is being built, it asks again.
function M.request(client, method, params, on_answer, told)
  local done = told and function() end or show_waiting()
  client:request(method, params, function(err, answer)
    done()
    if err then
      M.notify(err.message, vim.log.levels.ERROR)
    elseif answer.indexing then
      if not told then
        M.notify("indexing; the answer will follow")
      end
      M.request(client, method, params, on_answer, true)
    else
      on_answer(answer)
    end
  end)
end

return M
