; Helix and Neovim share this file. In both, a later pattern wins over an earlier one.

(name) @variable

(application function: (name) @function)
(definition name: (name) @function value: [(lambda) (recursion)])
(lambda parameter: (name) @variable.parameter)
(refinement (name) @type)
(import (name) @type)

((name) @function.builtin
  (#any-of? @function.builtin "left" "right" "pair" "app" "trace" "zero"))

(wildcard) @variable.builtin
[(number) (church)] @constant.numeric
(string) @string
[(line_comment) (block_comment)] @comment

["let" "in" "if" "then" "else" "case" "of" "import" "qualified" "as"] @keyword
["=" ":" "\\" "->" "#"] @operator
["(" ")" "[" "]"] @punctuation.bracket
"," @punctuation.delimiter

; Braces mark the only loops, so they stand out as keywords do.
["{" "}"] @keyword
