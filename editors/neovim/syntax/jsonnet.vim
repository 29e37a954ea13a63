" Neovim knows the file type but cannot highlight it. This is enough for `.sgpt.json`, and yields to any other.
if exists('b:current_syntax') || len(nvim_get_runtime_file('syntax/jsonnet.{vim,lua}', v:true)) > 1
  finish
endif

syntax keyword Keyword assert else error for function if import importbin importstr in local tailstrict then
syntax keyword Constant false null self std super true
syntax match Number /\<\d\+\(\.\d\+\)\?\([eE][+-]\?\d\+\)\?\>/
syntax match Identifier /\<\h\w*\ze\s*+\?:/
syntax region String start=/\z(["']\)/ skip=/\\./ end=/\z1/
syntax region String start=/@\z(["']\)/ skip=/\z1\z1/ end=/\z1/
syntax region String start=/|||-\?$/ end=/^\s*|||/
syntax match Comment /\(\/\/\|#\).*/ contains=@Spell
syntax region Comment start=/\/\*/ end=/\*\// contains=@Spell

let b:current_syntax = 'jsonnet'
