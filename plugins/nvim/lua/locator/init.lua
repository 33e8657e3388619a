-- The functions behind the commands. See :help locator-lua.
local client = require("locator.client")
local show = require("locator.show")

local M = {}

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
  local server = client.get()
  if server then
    show.code(server, query, opts or {})
  end
end

---Finds code like that at the cursor, or at `line`.
---@param opts? { line?: integer, quickfix?: boolean }
function M.similar(opts)
  opts = opts or {}
  local server = client.get()
  if server then
    show.similar(server, { like = place(server, opts.line and { opts.line, opts.line }) }, opts)
  end
end

---Shows why the code at the cursor is there. `target` is anything that `locator why` takes.
---@param opts? { lines?: [integer, integer], target?: string, question?: string }
function M.why(opts)
  opts = opts or {}
  local server = client.get()
  if server then
    local about = opts.target and { target = opts.target } or place(server, opts.lines)
    show.why(server, vim.tbl_extend("keep", about, { question = opts.question }))
  end
end

---`why`, with the commits and quotes that answer a question.
---@param question? string asked for when missing
---@param opts? { lines?: [integer, integer] }
function M.ask(question, opts)
  local server = client.get()
  if not server then
    return
  end
  -- Taken now, since the prompt may be a window of its own.
  local about = place(server, opts and opts.lines)
  local function ask(text)
    if text then
      show.why(server, vim.tbl_extend("keep", about, { question = text }))
    end
  end
  if question and question ~= "" then
    ask(question)
  else
    vim.ui.input({ prompt = "Ask about this code: " }, ask)
  end
end

---Searches conversations and decisions.
---@param query? string asked for when missing
---@param opts? { quickfix?: boolean }
function M.recall(query, opts)
  local server = client.get()
  if server then
    show.recalled(server, query, opts or {})
  end
end

---Lists the uses of `target`, or of the symbol at the cursor.
---@param opts? { target?: string, quickfix?: boolean }
function M.references(opts)
  opts = opts or {}
  local server = client.get()
  if server then
    show.references(server, opts.target and { target = opts.target } or place(server), opts)
  end
end

---Lists the symbols of the buffer, or those that matter most under `path`.
---@param opts? { path?: string, quickfix?: boolean }
function M.outline(opts)
  opts = opts or {}
  local server = client.get()
  if not server then
    return
  elseif opts.path or not server.attached_buffers[vim.api.nvim_get_current_buf()] then
    show.outline(server, { path = opts.path and vim.fs.abspath(opts.path) }, opts)
  else
    show.outline(server, { textDocument = place(server).textDocument }, opts)
  end
end

---Switches the reason at the end of the cursor's line off, or on again.
function M.toggle_line_reason()
  require("locator.reason").toggle()
end

---For a status line: what the index is busy with, or "" when it is ready.
function M.status()
  local server = vim.lsp.get_clients({ name = "locator", bufnr = 0 })[1]
  local status = server and client.statuses[vim.uv.fs_realpath(server.root_dir or "") or ""]
  return status and status.state ~= "ready" and "locator: " .. status.state or ""
end

return M
