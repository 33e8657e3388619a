-- Answers, in a picker, the quickfix list or a window.
local client = require("locator.client")
local pages = require("locator.pages")
local pickers = require("locator.pickers")

local M = {}

local SELECT_SIZE = 15
local LIVE_SIZE = 30
local QUICKFIX_SIZE = 50
local TYPING_PAUSE_MS = 80

local function one_line(text, width)
  local line = vim.trim((text:gsub("[%s%c]+", " ")))
  return vim.fn.strchars(line) > width and vim.fn.strcharpart(line, 0, width - 1) .. "…" or line
end

local function name(hit)
  return one_line(hit.breadcrumb ~= "" and hit.breadcrumb or vim.fs.basename(hit.path), 60)
end

---@return locator.Item
local function code_item(server, hit, remark)
  -- One at a time, since the converter sorts by file and would lose the ranking.
  local place = vim.lsp.util.locations_to_items({ hit.location }, server.offset_encoding)[1]
  -- The folder comes last, since a narrow list cuts a row's end.
  local details = { ("%s:%d"):format(vim.fs.basename(hit.path), place.lnum), remark }
  details[#details + 1] = hit.path:match("^.*/")
  return {
    label = name(hit),
    detail = table.concat(details, "  "):gsub("%c", " "),
    filename = place.filename,
    lnum = place.lnum,
    col = place.col,
    text = ("%s  %s"):format(name(hit), remark or hit.kind),
    open = function()
      vim.lsp.util.show_document(hit.location, server.offset_encoding, { focus = true })
    end,
    references = function()
      M.references(server, { root = hit.location.uri, target = ("%s:%d"):format(hit.path, hit.line) }, {})
    end,
  }
end

local function reference_item(server, hit)
  return code_item(server, hit, (hit.certain and "" or "(possibly) ") .. one_line(hit.text, 80))
end

---@return locator.Item
local function recalled_item(_, hit)
  return {
    label = one_line(hit.label, 60),
    detail = one_line(hit.text, math.max(40, vim.o.columns - 45)),
    filename = pages.name(hit.conversation),
    module = hit.label,
    text = one_line(hit.text, 200),
    valid = 1,
    markdown = hit.text,
    open = function()
      pages.open_conversation(hit.conversation)
    end,
  }
end

local CODE = { method = "locator/locate", title = "Locate", item = code_item, nothing = "Nothing matches." }
local RECALLED = { method = "locator/recall", title = "Recall", item = recalled_item, nothing = CODE.nothing }
local OUTLINE = { method = "locator/outline", item = code_item, nothing = "No symbol is defined there." }
local REFERENCES = { method = "locator/refs", item = reference_item, nothing = "Nothing uses it by name." }

local function items_of(server, kind, answer)
  return vim.tbl_map(function(hit)
    return kind.item(server, hit)
  end, answer.results)
end

---Asks once. `title` may be a function of the answer.
local function list(server, kind, title, params, opts)
  params = vim.tbl_extend("keep", params, { k = opts.quickfix and QUICKFIX_SIZE or SELECT_SIZE })
  client.request(server, kind.method, params, function(answer)
    local shown = { title = type(title) == "function" and title(answer) or title, items = items_of(server, kind, answer) }
    if #shown.items == 0 then
      client.notify(table.concat({ kind.nothing, unpack(answer.notes) }, " "), vim.log.levels.WARN)
    elseif opts.quickfix then
      vim.fn.setqflist({}, " ", shown)
      vim.cmd("botright copen")
    else
      pickers.open(shown)
    end
  end)
end

local function notice(text)
  return { label = "", detail = one_line(text, 300) }
end

---Asks as you type.
local function live(server, kind, query)
  local latest = require("locator.latest").new(TYPING_PAUSE_MS)
  local told = false
  ---@class locator.Search
  local search = { cancel = latest.cancel }

  ---Calls `on_items` once, unless another query or `cancel` comes first.
  function search.ask(text, on_items)
    if vim.trim(text or "") == "" then
      latest.cancel()
      return on_items({})
    end
    latest.request(server, kind.method, { query = text, k = LIVE_SIZE }, function(err, answer)
      if err then
        on_items({ notice(err.message) })
      elseif not answer.indexing then
        local items = items_of(server, kind, answer)
        on_items(#items > 0 and items or vim.tbl_map(notice, { kind.nothing, unpack(answer.notes) }))
      elseif not told then
        told = true
        client.notify("indexing; the answer will follow")
      end
    end)
  end

  local hint = kind == CODE and (" (%s references)"):format(pickers.REFERENCES_KEY) or ""
  pickers.open({ title = kind.title .. hint, query = query, search = search, is_prose = kind == RECALLED })
end

local function searcher(kind)
  return function(server, query, opts)
    local function once(text)
      if text and vim.trim(text) ~= "" then
        list(server, kind, kind.title .. ": " .. text, { query = text }, opts)
      end
    end
    if not opts.quickfix and pickers.is_live() then
      live(server, kind, query)
    elseif query and query ~= "" then
      once(query)
    else
      vim.ui.input({ prompt = kind.title .. ": " }, once)
    end
  end
end

M.code = searcher(CODE)
M.recalled = searcher(RECALLED)

function M.similar(server, params, opts)
  list(server, CODE, "Similar code", params, opts)
end

function M.references(server, params, opts)
  list(server, REFERENCES, function(answer)
    return "References to " .. name(answer.targets[1])
  end, params, opts)
end

function M.outline(server, params, opts)
  list(server, OUTLINE, "Outline", params, opts)
end

function M.why(server, params)
  client.request(server, "locator/why", params, pages.float)
end

return M
