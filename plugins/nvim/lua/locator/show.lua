-- Answers, in a picker, the quickfix list or a window.
local client = require("locator.client")
local pages = require("locator.pages")

local M = {}

local PICKER_SIZE = 15
local QUICKFIX_SIZE = 50

local function one_line(text, width)
  local line = vim.trim((text:gsub("[%s%c]+", " ")))
  return vim.fn.strchars(line) > width and vim.fn.strcharpart(line, 0, width - 1) .. "…" or line
end

local function to_quickfix(title, items)
  vim.fn.setqflist({}, " ", { title = title, items = items })
  vim.cmd("botright copen")
end

---Picks among `hits`, whose `columns` are aligned.
local function pick(title, hits, columns, on_choice)
  local widest = 0
  for _, hit in ipairs(hits) do
    widest = math.max(widest, vim.fn.strdisplaywidth((columns(hit))))
  end
  vim.ui.select(hits, {
    prompt = title,
    kind = "locator",
    format_item = function(hit)
      local first, second = columns(hit)
      return first .. (" "):rep(widest - vim.fn.strdisplaywidth(first) + 2) .. second
    end,
  }, function(hit)
    if hit then
      on_choice(hit)
    end
  end)
end

local function search(server, method, params, opts, on_hits)
  params = vim.tbl_extend("keep", params, { k = opts.quickfix and QUICKFIX_SIZE or PICKER_SIZE })
  client.request(server, method, params, function(answer)
    if #answer.results == 0 then
      client.notify(table.concat({ "nothing matches.", unpack(answer.notes) }, " "), vim.log.levels.WARN)
    else
      on_hits(answer.results)
    end
  end)
end

local function label(hit)
  return one_line(hit.breadcrumb ~= "" and hit.breadcrumb or vim.fs.basename(hit.path), 60)
end

function M.code(server, params, opts)
  local title = params.query and "Locate: " .. params.query or "Similar code"
  search(server, "locator/locate", params, opts, function(hits)
    if not opts.quickfix then
      return pick(title, hits, function(hit)
        return label(hit), ("%s:%d"):format(hit.path, hit.location.range.start.line + 1)
      end, function(hit)
        vim.lsp.util.show_document(hit.location, server.offset_encoding, { focus = true })
      end)
    end
    local items = {}
    for _, hit in ipairs(hits) do
      -- One at a time, since the converter sorts by file and would lose the ranking.
      local item = vim.lsp.util.locations_to_items({ hit.location }, server.offset_encoding)[1]
      local text = ("%s  %s"):format(label(hit), hit.kind)
      table.insert(items, { filename = item.filename, lnum = item.lnum, col = item.col, text = text })
    end
    to_quickfix(title, items)
  end)
end

function M.why(server, params)
  client.request(server, "locator/why", params, pages.float)
end

function M.recalled(server, params, opts)
  local title = "Recall: " .. params.query
  search(server, "locator/recall", params, opts, function(hits)
    if not opts.quickfix then
      return pick(title, hits, function(hit)
        return hit.label, one_line(hit.text, math.max(40, vim.o.columns - 45))
      end, function(hit)
        pages.open_conversation(hit.conversation)
      end)
    end
    to_quickfix(
      title,
      vim.tbl_map(function(hit)
        return { filename = pages.name(hit.conversation), module = hit.label, text = one_line(hit.text, 200), valid = 1 }
      end, hits)
    )
  end)
end

return M
