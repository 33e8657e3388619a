(comment) @comment

; A resource belongs to its type, as in its address: aws_s3_bucket.invoices.
(config_file (body
  (block . (identifier) . (string_lit (template_literal) @owner) . (string_lit (template_literal) @name)) @class))
(config_file (body
  (block . (identifier) @_keyword . (string_lit (template_literal) @name) . (block_start)) @module
  (#any-of? @_keyword "module" "provider")))
(config_file (body
  (block . (identifier) @_keyword . (string_lit (template_literal) @name) . (block_start)) @constant
  (#any-of? @_keyword "variable" "output" "check")))
(config_file (body
  (block . (identifier) @_keyword (body (attribute . (identifier) @name) @constant))
  (#eq? @_keyword "locals")))

; == References ==
; shared-by: folder
; word: [\w-]+

; var.a, local.a and module.a name a itself, and data.a.b names a.b.
((variable_expr (identifier) @_kind) . (get_attr (identifier) @use) (#any-of? @_kind "var" "local" "module" "data"))
((variable_expr (identifier) @_kind) . (get_attr) . (get_attr (identifier) @member) (#eq? @_kind "data"))
((variable_expr (identifier) @use) . (get_attr (identifier) @member) (#match? @use "_"))
