-- For `vim.lsp.enable("evq")`, in Neovim 0.11 or later.
return { cmd = { "evqc", "lsp" }, filetypes = { "evq" }, root_markers = { ".git", "CMakeLists.txt" } }
