(comment) @comment
(unary_operator
  operand: (call target: (identifier) @_attribute)
  (#any-of? @_attribute "doc" "typedoc" "spec" "impl" "deprecated" "tag" "dialyzer")) @prefix
(unary_operator
  operand: (call target: (identifier) @_attribute (arguments (_ (quoted_content) @doc)))
  (#any-of? @_attribute "doc" "typedoc")) @prefix
(unary_operator
  operand: (call target: (identifier) @_attribute (arguments (_ (quoted_content) @doc)))
  (#eq? @_attribute "moduledoc"))

(call target: (identifier) @_keyword (arguments . (alias) @path) (#eq? @_keyword "defmodule")) @module
(call target: (identifier) @_keyword (arguments . (alias) @path) (#eq? @_keyword "defprotocol")) @type
(call target: (identifier) @_keyword (arguments . (alias) @path) (#eq? @_keyword "defimpl")) @extension
(call
  target: (identifier) @_keyword
  (arguments .
    [(identifier) @name
     (call target: (identifier) @name)
     (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")])
  (#match? @_keyword "^def(p|macrop?|guardp?|delegate|np?)?$")) @clause

(unary_operator
  operand: (call
    target: (identifier) @_attribute
    (arguments (binary_operator left: [(identifier) @name (call target: (identifier) @name)])))
  (#any-of? @_attribute "type" "typep" "opaque")) @type
(unary_operator
  operand: (call target: (identifier) @_attribute (arguments (binary_operator left: (call target: (identifier) @name))))
  (#any-of? @_attribute "callback" "macrocallback")) @prototype
(unary_operator
  operator: "@"
  operand: (call target: (identifier) @name)
  (#not-match? @name "^((module|type)?doc|spec|impl|deprecated|(module|describe)?tag|dialyzer|typep?|opaque|(macro)?callback|behaviour|compile|derive|enforce_keys|optional_callbacks|before_compile)$")) @constant

(call target: (identifier) @_runner (arguments . (string) @name) (do_block) (#any-of? @_runner "describe" "test")) @scope

; == References ==
; shared-by: project
; traits: loose-arity bare-calls
; word: [\w\x80-\xff]+[?!]?
; self: __MODULE__

(identifier) @use
(alias) @use.words
(dot right: [(identifier) (alias)] @member)
(dot left: (alias) @receiver right: (tuple (alias) @member @alias))

(anonymous_function) @block
(binary_operator left: (identifier) @local operator: ["=" "<-" "\\\\"])
(stab_clause left: (arguments (identifier) @local))
(call
  target: (identifier) @_keyword
  (arguments . [(call (arguments (identifier) @local)) (binary_operator left: (call (arguments (identifier) @local)))])
  (#match? @_keyword "^def(p|macrop?)?$"))

(call target: (identifier) @_keyword (#any-of? @_keyword "alias" "import" "require" "use")) @import
(call target: (identifier) @_keyword (arguments . (alias) @alias .) (#eq? @_keyword "alias"))
(call target: (identifier) @_keyword (arguments . (alias) @value (keywords (pair value: (alias) @alias))) (#eq? @_keyword "alias"))
(call target: (identifier) @_keyword (arguments . (alias) @wildcard) (#any-of? @_keyword "import" "use"))
