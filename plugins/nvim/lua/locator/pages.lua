-- Read-only Markdown buffers. They hold private text, so they get no swap or undo file.
local client = require("locator.client")

local M = {}

local READ_MS = 30000
local FLOAT_WIDTH = 100

---What each `locator://` buffer shows, by its name.
local references = {}

local function fill(buf, markdown)
  local options = vim.bo[buf]
  options.buftype, options.swapfile, options.undofile, options.modeline = "nofile", false, false, false
  options.modifiable = true
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, vim.split(markdown, "\n", { trimempty = true }))
  options.modifiable = false
  options.filetype = "markdown"
  pcall(vim.treesitter.start, buf)
  vim.keymap.set("n", "q", function()
    if not pcall(vim.cmd.close) then
      vim.cmd.bwipeout()
    end
  end, { buffer = buf, nowait = true, desc = "Close" })
end

local function read_as_prose()
  local options = vim.wo[0][0]
  options.wrap, options.linebreak, options.breakindent, options.spell = true, true, true, false
  options.conceallevel, options.concealcursor = 2, "nc"
end

---The name of the buffer that shows a conversation or memory.
---@param reference table the parameters of `locator/conversation`
function M.name(reference)
  local name = ("locator://%s/%s"):format(vim.fs.basename(reference.root), reference.id):gsub("[^%w/:._-]", "_")
  references[name] = reference
  return name
end

---Loads a `locator://` buffer. Its text is asked for each time, so what was forgotten is gone.
function M.read(buf)
  local reference = references[vim.api.nvim_buf_get_name(buf)]
  local root = reference and vim.uri_to_fname(reference.root)
  local server = reference and client.get(root)
  local response = server and server:request_sync("locator/conversation", reference, READ_MS) or {}
  local failure = response.err and response.err.message or "This page is not available. Search again with :Recall."
  local page = response.result or { markdown = failure, line = 0 }
  fill(buf, page.markdown)
  vim.bo[buf].bufhidden = "unload"
  vim.b[buf].locator_root = root
  read_as_prose()
  -- Later, since whoever opens the buffer puts the cursor on its first line.
  vim.schedule(function()
    for _, win in ipairs(vim.fn.win_findbuf(buf)) do
      vim.api.nvim_win_call(win, function()
        vim.fn.winrestview({ lnum = page.line + 1, topline = page.line + 1 })
      end)
    end
  end)
end

function M.open_conversation(reference)
  local wide = vim.api.nvim_win_get_width(0) >= 2 * 70
  vim.cmd.split({ M.name(reference), mods = { vertical = wide, split = "belowright" } })
end

---Shows the answer of `locator/why` in a floating window, from which <CR> opens its conversation.
function M.float(answer)
  local buf = vim.api.nvim_create_buf(false, true)
  fill(buf, answer.markdown)
  vim.bo[buf].bufhidden = "wipe"
  local width = math.max(1, math.min(FLOAT_WIDTH, vim.o.columns - 6))
  local keys = #answer.conversations > 0 and " <CR> conversation · q close " or " q close "
  local place = { relative = "editor", row = 1, col = (vim.o.columns - width - 2) / 2, width = width, height = 1 }
  local look = { style = "minimal", border = "rounded", title = " locator ", footer = keys, footer_pos = "right" }
  local win = vim.api.nvim_open_win(buf, true, vim.tbl_extend("error", place, look))
  read_as_prose()
  place.height = math.max(1, math.min(vim.api.nvim_win_text_height(win, {}).all, vim.o.lines - 6))
  place.row = math.max(0, (vim.o.lines - place.height - 4) / 2)
  vim.api.nvim_win_set_config(win, place)

  local function close()
    pcall(vim.api.nvim_win_close, win, true)
  end
  vim.api.nvim_create_autocmd("WinLeave", { buffer = buf, once = true, callback = vim.schedule_wrap(close) })
  vim.keymap.set("n", "<Esc>", close, { buffer = buf, desc = "Close" })
  vim.keymap.set("n", "<CR>", function()
    local chosen = answer.conversations[1]
    for _, conversation in ipairs(answer.conversations) do
      chosen = conversation.line < vim.fn.line(".") and conversation or chosen
    end
    if chosen then
      close()
      M.open_conversation(chosen)
    end
  end, { buffer = buf, desc = "Open the conversation" })
end

return M
