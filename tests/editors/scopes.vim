" Writes to $RESULT, for each file in the argument list, its filetype and each character's syntax group.
let s:files = []
for s:file in argv()
  execute 'edit' fnameescape(s:file)
  let s:groups = map(getline(1, '$'), {index, line -> map(range(strchars(line)),
        \ {at -> synIDattr(synID(index + 1, byteidxcomp(line, at) + 1, 1), 'name')})})
  call add(s:files, {'filetype': &filetype, 'groups': s:groups})
endfor
call writefile([json_encode(s:files)], $RESULT)
qall!
