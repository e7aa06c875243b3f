" Tells a schema from the .def files of linkers, compilers and other games.
" detect.js, in the VS Code extension, has the same rule.

function! s:LooksLikeSchema() abort
  " Declarations that are not also C. In C a `;` or a name follows the `}` of a struct or an enum.
  let declarations = [
        \ 'namespace\s+\w+\s*;',
        \ '%(include|import)\s*"[^"]*\.def"\s*;',
        \ 'phase\s+\w+\s*[,;]',
        \ 'alias\s+\w+\s*\=\s*%(\w|\.)+\s*;',
        \ '%(abstract\s+)?%(event|query)\s+\w+[ \t\n]*%(:\s*%(\w|\.)+[ \t\n]*)?\{',
        \ 'extern\s+%("C\+\+"\s*)?struct\s+\w+\s+from>',
        \ '%(const\s|enum\s+\w+\s*:|struct\s+\w+[ \t\n]*\{)[ \t\n]*[iuf]%(8|16|32|64)>',
        \ '%(enum|struct)\s[^{};]*\{[^{}]*\}\s*%(\n|$)',
        \ ]
  let comments_and_attributes = '\v%(//|#)[^\x0a]*|/\*.{-}%(\*/|$)|\@\w+%(\s*\([^()]*\))?'
  let start = substitute(join(getline(1, 500), "\n"), comments_and_attributes, ' ', 'g')
  return start =~# '\v%(^|\n)\s*%(' . join(declarations, '|') . ')'
endfunction

" `def` is the editor's own guess from the name. A new file is looked at when it is first written.
autocmd BufRead,BufWritePost *.def if &filetype =~# '^\%(def\)\=$' && s:LooksLikeSchema() | setlocal filetype=evq | endif
