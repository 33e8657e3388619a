; blank: ^#[ \t]*(?:if|ifdef|ifndef|elif|else|endif|include|define)\b.*

(comment) @comment
(haddock) @comment

(data_type name: (_) @name) @type
(newtype name: (_) @name) @type
(type_synomym name: (_) @name) @type
(type_family name: (_) @name) @type
(class name: (_) @name) @type
(instance name: (_) @name) @extension

(declarations
  [(signature name: [(variable) @name (prefix_id (_) @name)])
   (function name: [(variable) @name (prefix_id (_) @name)])
   (function (infix operator: [(operator) @name (infix_id (_) @name)]))
   (bind name: [(variable) @name (prefix_id (_) @name)])] @clause)
(class_declarations (_ name: [(variable) @name (prefix_id (_) @name)]) @clause)
(instance_declarations (_ name: [(variable) @name (prefix_id (_) @name)]) @clause)
(instance_declarations (function (infix operator: (operator) @name)) @clause)

; == References ==
; traits: hoists implicit-self bare-calls loose-arity
; module-separator: .
; word: [\w\x80-\xff][\w'\x80-\xff]*

[(variable) (constructor) (module_id)] @use
(name) @use.type
(qualified id: (_) @member)
(data_constructor (_ name: (_) @label))
(field_name) @label

(lambda) @block
(pattern/variable) @local
(local_binds (_ name: (variable) @local))

[(import) (exports)] @import
(import module: (_) @source alias: (_) @alias)
(import module: (_) @source names: (import_list (import_name . (_) @member)))
((import module: (_) @source @wildcard) @_import (#not-match? @_import "qualified|^import +[A-Za-z0-9_.]+\\s*[(]"))
