-- The reason for the cursor's line, dimmed at its end.
local M = {}

local REST_MS = 300

local namespace = vim.api.nvim_create_namespace("locator.reason")
local latest = require("locator.latest").new(REST_MS)
---The line that is shown or asked for.
local current = {}

function M.is_on()
  return vim.g.locator_line_reason ~= false and vim.g.locator_line_reason ~= 0
end

local function clear()
  latest.cancel()
  if current.buf and vim.api.nvim_buf_is_valid(current.buf) then
    vim.api.nvim_buf_clear_namespace(current.buf, namespace, 0, -1)
  end
  current = {}
end

local function refresh()
  local here = { buf = vim.api.nvim_get_current_buf(), line = vim.fn.line(".") - 1, tick = vim.b.changedtick }
  local server = M.is_on() and vim.fn.mode() == "n" and vim.lsp.get_clients({ name = "locator", bufnr = here.buf })[1]
  if server and vim.deep_equal(here, current) then
    return
  end
  clear()
  if not server then
    return
  end
  current = here
  local start = { line = here.line, character = 0 }
  local place = { textDocument = { uri = vim.uri_from_bufnr(here.buf) }, range = { start = start, ["end"] = start } }
  latest.request(server, "locator/reason", place, function(_, answer)
    local is_unchanged = vim.api.nvim_buf_is_loaded(here.buf) and vim.b[here.buf].changedtick == here.tick
    if answer and answer.text ~= "" and is_unchanged then
      vim.api.nvim_set_hl(0, "LocatorReason", { link = "Comment", default = true })
      -- At the highest priority it comes after a diagnostic's text, and never pushes that out of sight.
      local look = { virt_text = { { "   " .. answer.text, "LocatorReason" } }, hl_mode = "combine", priority = 65535 }
      vim.api.nvim_buf_set_extmark(here.buf, namespace, here.line, 0, look)
    end
  end)
end

local function reread()
  clear()
  refresh()
end

function M.start()
  local group = vim.api.nvim_create_augroup("locator.reason", {})
  local moves = { "CursorMoved", "TextChanged", "ModeChanged", "BufEnter" }
  vim.api.nvim_create_autocmd(moves, { group = group, callback = refresh })
  -- A commit may have been made meanwhile.
  vim.api.nvim_create_autocmd("FocusGained", { group = group, callback = reread })
  vim.schedule(refresh)
end

function M.toggle()
  vim.g.locator_line_reason = not M.is_on()
  reread()
end

return M
