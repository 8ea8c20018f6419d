; For Helix, which cannot ask the server for a new line's column.

; A body goes one level in.
["=" "->" "of" "then" "else" "in"] @indent @extend

; Helix measures from the line above, so it must know when that line is such a body.
((_ ["=" "->" "then" "else" "in"] @sign . (_) @indent)
  (#not-same-line? @sign @indent)
  (#set! "scope" "all"))

; The definitions of a `let` line up, and so do the alternatives of a `case`.
(let (definition) @anchor @align @extend)
(case (alternative) @anchor @align @extend)

; After a whole definition, the next starts at the margin.
(module (definition) @anchor @align)
