" evq's event schemas. No keyword is reserved, so a word's place alone says what it is.
" Where two items match at one place, the later one wins.

if exists('b:current_syntax')
  finish
endif

" ---- Values ----

syntax cluster evqValue contains=@evqComments,evqConstant,evqWord,evqMember,evqNumber,evqString,evqList
syntax match evqConstant contained /\h[[:alnum:]_.]*/
syntax keyword evqWord contained true false nothing NULL nullptr
syntax match evqMember contained /\.\h\w*/
syntax match evqNumber contained /\v\.?\d%([eEpP][+-]|'?\w|\.)*/
syntax match evqEscape contained /\v\\%(\o{1,3}|x\x+|u\x{4}|U\x{8}|.)/
syntax region evqString contained start=/\z(["']\)/ end=/\z1\|$/ contains=evqEscape
syntax region evqList contained matchgroup=evqBrace start=/{/ end=/}\|\ze;/ contains=@evqValue
syntax region evqLength contained start=/\[/ end=/]\|\ze[;}]/ contains=@evqValue
syntax region evqDefault contained start=/=/ end=/\ze[,;}]/ contains=@evqValue

syntax match evqAttribute /@\s*[[:alnum:]_.]\+/ nextgroup=evqArguments skipwhite
syntax region evqArguments contained start=/(/ end=/)\|\ze[;{}]/ contains=@evqValue

" ---- Bodies ----

syntax match evqType contained /\h[[:alnum:]_.]*/
syntax match evqFieldName contained /\h\w*/
syntax region evqField contained matchgroup=evqType start=/\h[[:alnum:]_.]*/ matchgroup=NONE end=/;\|\ze}/
      \ contains=@evqComments,evqFieldName,evqLength,evqDefault
syntax region evqFields contained start=/{/ end=/\ze}/ contains=@evqComments,evqAttribute,evqField

syntax match evqEnumerator contained /\h\w*/
syntax region evqEnumerators contained start=/{/ end=/\ze}/ contains=@evqComments,evqAttribute,evqEnumerator,evqDefault

" ---- Declarations ----

syntax cluster evqHeading contains=@evqComments,evqName,evqBase
syntax match evqName contained /\h\w*/
syntax region evqBase contained start=/[:=]/ end=/\ze[;{}]/ contains=@evqComments,evqType
syntax match evqFrom contained /\<from\>\ze\s*\%("\|$\)/
syntax match evqPath /"[^"]*"\=/

syntax match evqKeyword /\<\%(abstract\|extern\)\>/
syntax region evqFile matchgroup=evqInclude start=/\<\%(include\|import\)\>/ matchgroup=NONE end=/;\|$/
      \ contains=@evqComments,evqPath
syntax region evqNaming matchgroup=evqKeyword start=/\<\%(namespace\|alias\)\>/ matchgroup=NONE end=/;/
      \ contains=@evqHeading
syntax region evqPhases matchgroup=evqKeyword start=/\<phase\>/ matchgroup=NONE end=/;/
      \ contains=@evqComments,evqAttribute,evqEnumerator
syntax region evqConst matchgroup=evqKeyword start=/\<const\>/ matchgroup=NONE end=/;\@1<=/
      \ contains=@evqComments,evqField
syntax region evqEnum matchgroup=evqKeyword start=/\<enum\>/ matchgroup=NONE end=/[;}]/
      \ contains=@evqHeading,evqEnumerators
syntax region evqRecord matchgroup=evqKeyword start=/\<\%(struct\|event\|query\)\>/ matchgroup=NONE end=/[;}]/
      \ contains=@evqHeading,evqFrom,evqPath,evqFields

" ---- Comments ----

syntax cluster evqComments contains=evqComment,evqDoc
syntax match evqComment +\%(//\|#\).*+ contains=@Spell
syntax region evqComment start=+/\*+ matchgroup=evqComment end=+\*/+ contains=@Spell
syntax match evqDoc +////\@!.*+ contains=@Spell
syntax region evqDoc start=+/\*\*[*/]\@!+ end=+\*/+ contains=@Spell

syntax sync fromstart

highlight default link evqAttribute PreProc
highlight default link evqComment Comment
highlight default link evqConstant Constant
highlight default link evqDoc SpecialComment
highlight default link evqEnumerator Constant
highlight default link evqEscape SpecialChar
highlight default link evqFieldName Identifier
highlight default link evqFrom Keyword
highlight default link evqInclude Include
highlight default link evqKeyword Keyword
highlight default link evqMember Identifier
highlight default link evqName Function
highlight default link evqNumber Number
highlight default link evqPath String
highlight default link evqString String
highlight default link evqType Type
highlight default link evqWord Boolean

let b:current_syntax = 'evq'
