local actions = require("telescope.actions")
local config = require("telescope.config")
local state = require("telescope.actions.state")
local pickers = require("locator.pickers")

local M = {}

local namespace = vim.api.nvim_create_namespace("locator.preview")

local function entry(item)
  local text = item.label .. "  " .. item.detail
  return {
    value = item,
    ordinal = text,
    text = text,
    display = function()
      return text, { { { #item.label, #text }, "TelescopeResultsComment" } }
    end,
    filename = item.filename,
    lnum = item.lnum,
    col = item.col,
  }
end

local function live_finder(search)
  return setmetatable({ close = search.cancel }, {
    __call = function(_, prompt, add, complete)
      search.ask(prompt, function(items)
        for _, item in ipairs(items) do
          add(entry(item))
        end
        complete()
      end)
    end,
  })
end

local function preview(previewer, shown)
  local item, buf, win = shown.value, previewer.state.bufnr, previewer.state.winid
  local function mark_line()
    if item.lnum and vim.api.nvim_win_is_valid(win) and vim.api.nvim_win_get_buf(win) == buf then
      local line = math.min(item.lnum, vim.api.nvim_buf_line_count(buf))
      vim.api.nvim_buf_set_extmark(buf, namespace, line - 1, 0, { line_hl_group = "TelescopePreviewLine" })
      vim.api.nvim_win_call(win, function()
        vim.cmd("normal! " .. line .. "Gzz")
      end)
    end
  end
  local source = pickers.buffer(item)
  if item.markdown or source then
    local lines = item.markdown and vim.split(item.markdown, "\n") or vim.api.nvim_buf_get_lines(source, 0, -1, false)
    vim.api.nvim_buf_set_lines(buf, 0, -1, false, lines)
    require("telescope.previewers.utils").highlighter(buf, item.markdown and "markdown" or vim.bo[source].filetype, {})
    -- Later, since Telescope has not put the buffer in its window yet.
    vim.schedule(function()
      if vim.api.nvim_win_is_valid(win) then
        vim.wo[win].wrap, vim.wo[win].linebreak = item.markdown ~= nil, true
        mark_line()
      end
    end)
  elseif item.filename then
    config.values.buffer_previewer_maker(item.filename, buf, { winid = win, callback = vim.schedule_wrap(mark_line) })
  end
end

---@param list locator.List
function M.open(list)
  local function choose(prompt, action)
    local chosen = state.get_selected_entry()
    if chosen and chosen.value[action] then
      actions.close(prompt)
      vim.schedule(chosen.value[action])
    end
  end

  require("telescope.pickers")
    .new({}, {
      prompt_title = list.title,
      default_text = list.query,
      finder = list.search and live_finder(list.search)
        or require("telescope.finders").new_table({ results = list.items, entry_maker = entry }),
      sorter = list.search and require("telescope.sorters").empty() or config.values.generic_sorter({}),
      file_ignore_patterns = {},
      previewer = require("telescope.previewers").new_buffer_previewer({ title = "Preview", define_preview = preview }),
      attach_mappings = function(prompt, map)
        actions.select_default:replace(function()
          choose(prompt, "open")
        end)
        map({ "i", "n" }, pickers.REFERENCES_KEY, function()
          choose(prompt, "references")
        end, { desc = "references" })
        if list.search then
          vim.api.nvim_create_autocmd("BufUnload", { buffer = prompt, callback = list.search.cancel })
        end
        return true
      end,
    })
    :find()
end

return M
