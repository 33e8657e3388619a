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
