---Its full path. A bare name would be looked for in the project too, on Windows or through a relative PATH.
local function program()
  local windows = vim.fn.has("win32") == 1
  local name = windows and "locator.exe" or "locator"
  for folder in vim.gsplit(vim.env.PATH or "", windows and ";" or ":") do
    local file = vim.fs.joinpath(folder, name)
    if folder:match(windows and "^%a:[/\\]" or "^/") and vim.fn.executable(file) == 1 then
      return file
    end
  end
  return vim.fs.normalize("~/.local/bin/" .. name)
end

---@type vim.lsp.Config
return {
  cmd = { program(), "lsp" },
  root_markers = { ".git", ".locator.toml", ".locator" },
  workspace_required = true,
  -- Handled here, so that private text is shown in a buffer and never written to a file.
  commands = {
    ["locator.lsp.why"] = function(command, context)
      require("locator.show").why(vim.lsp.get_client_by_id(context.client_id), command.arguments[1])
    end,
    ["locator.lsp.similar"] = function(command, context)
      require("locator.show").similar(vim.lsp.get_client_by_id(context.client_id), command.arguments[1], {})
    end,
    ["locator.lsp.conversation"] = function(command)
      require("locator.pages").open_conversation(command.arguments[1])
    end,
  },
  handlers = {
    ["locator/status"] = function(_, status)
      require("locator.client").statuses[vim.uri_to_fname(status.root)] = status
      vim.cmd.redrawstatus()
    end,
  },
  on_attach = function(client)
    require("locator.reason").start()
    if vim.lsp.codelens.enable then
      vim.lsp.codelens.enable(true, { client_id = client.id })
    end
  end,
}
