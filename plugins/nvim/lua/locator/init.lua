-- The functions behind :Locate, :Why and :Recall. See :help locator-lua.
local client = require("locator.client")
local show = require("locator.show")

local M = {}

local function with_query(query, prompt, action)
  local function run(text)
    local server = text and vim.trim(text) ~= "" and client.get()
    if server then
      action(server, text)
    end
  end
  if query and query ~= "" then
    run(query)
  else
    vim.ui.input({ prompt = prompt }, run)
  end
end

---The cursor, or whole lines, as the server's requests name a place.
local function place(server, lines)
  local params = vim.lsp.util.make_range_params(0, server.offset_encoding)
  if lines then
    params.range = { start = { line = lines[1] - 1, character = 0 }, ["end"] = { line = lines[2], character = 0 } }
  end
  return params
end

---Finds code by what it does.
---@param query? string asked for when missing
---@param opts? { quickfix?: boolean }
function M.locate(query, opts)
  with_query(query, "Locate: ", function(server, text)
    show.code(server, { query = text }, opts or {})
  end)
end

---Finds code like that at the cursor, or at `line`.
---@param opts? { line?: integer, quickfix?: boolean }
function M.similar(opts)
  opts = opts or {}
  local server = client.get()
  if server then
    show.code(server, { like = place(server, opts.line and { opts.line, opts.line }) }, opts)
  end
end

---Shows why the code at the cursor is there. `target` is anything that `locator why` takes.
---@param opts? { lines?: [integer, integer], target?: string }
function M.why(opts)
  opts = opts or {}
  local server = client.get()
  if server then
    show.why(server, opts.target and { target = opts.target } or place(server, opts.lines))
  end
end

---Searches conversations and decisions.
---@param query? string asked for when missing
---@param opts? { quickfix?: boolean }
function M.recall(query, opts)
  with_query(query, "Recall: ", function(server, text)
    show.recalled(server, { query = text }, opts or {})
  end)
end

---For a status line: what the index is busy with, or "" when it is ready.
function M.status()
  local server = vim.lsp.get_clients({ name = "locator", bufnr = 0 })[1]
  local status = server and client.statuses[vim.uv.fs_realpath(server.root_dir or "") or ""]
  return status and status.state ~= "ready" and "locator: " .. status.state or ""
end

return M
