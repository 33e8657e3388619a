(comment) @comment

(function_declaration name: (method_index_expression) @path) @method
(function_declaration name: (_) @path) @function
(assignment_statement
  (variable_list . name: [(identifier) (dot_index_expression)] @path)
  (expression_list . value: (function_definition))) @function
(field name: (identifier) @name value: (function_definition)) @method

(chunk
  (assignment_statement
    (variable_list . name: (dot_index_expression) @path)
    (expression_list . value: (function_call arguments: (arguments (function_definition))))) @function)
(chunk
  [(assignment_statement
     (variable_list . name: [(identifier) (dot_index_expression)] @path)
     (expression_list . value: (_) @_value)) @constant
   (variable_declaration
     (assignment_statement (variable_list . name: (_) @path) (expression_list . value: (_) @_value))) @constant]
  (#not-match? @_value "^(require|[A-Za-z_.]+$)"))

; == References ==
; traits: scripts open-objects loose-arity
; module-separator: .
; index-files: init
; self: self

(identifier) @use
(dot_index_expression field: (_) @member)
(method_index_expression method: (_) @member @use.call)
(function_call name: [(identifier) @use.call (dot_index_expression field: (_) @use.call)])
(field . name: (identifier) @label . "=")
"local" @private

(function_definition) @block
(parameters name: (_) @local)
(variable_declaration (variable_list name: (_) @local))
(variable_declaration (assignment_statement (variable_list name: (_) @local) (expression_list) @value))
(for_generic_clause (variable_list name: (_) @local))
(for_numeric_clause name: (_) @local)

(function_call name: (identifier) @_require arguments: (arguments (string) @source) (#eq? @_require "require")) @import
(chunk (return_statement (expression_list (_) @default)))
(chunk (return_statement (_ (table_constructor (field name: (_) @alias value: (identifier) @value)))))
(chunk
  (assignment_statement
    (variable_list . name: (dot_index_expression field: (_) @alias))
    (expression_list . value: [(identifier) (dot_index_expression)] @value)))
