-- Opens $SCHEMA with the plug-in's own settings, runs $STEPS, and prints what they return as JSON.
vim.lsp.config("evq", {
  on_exit = function(status)
    _G.server_status = status
  end,
})
vim.lsp.enable("evq")

function _G.await(condition)
  assert(vim.wait(20000, condition, 10), "timed out")
end

function _G.open(path)
  vim.cmd.edit(vim.fn.fnameescape(path))
  await(function()
    return #vim.lsp.get_clients({ bufnr = 0 }) > 0
  end)
end

function _G.go_to(pattern)
  assert(vim.fn.search(pattern, "cw") > 0, pattern)
end

function _G.lines(buffer)
  return vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, true)
end

-- Waits for `count` diagnostics, and returns the text that each marks, with its message.
function _G.marked(buffer, count)
  await(function()
    return #vim.diagnostic.get(buffer) == count
  end)
  return vim.tbl_map(function(each)
    return { lines(buffer)[each.lnum + 1]:sub(each.col + 1, each.end_col), each.message }
  end, vim.diagnostic.get(buffer))
end

function _G.request(method, extra)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local params = vim.tbl_extend("error", vim.lsp.util.make_position_params(0, client.offset_encoding), extra or {})
  return client:request_sync("textDocument/" .. method, params, 20000, 0)
end

open(vim.env.SCHEMA)
io.stdout:write(vim.json.encode(assert(loadstring(vim.env.STEPS))()))
