(comment) @comment

(function_definition name: (_) @name) @function
(program
  [(variable_assignment name: (variable_name) @name) @constant
   (declaration_command (variable_assignment name: (variable_name) @name)) @constant]
  (#match? @name "^[A-Z][A-Z0-9_]*$"))

; == References ==
; shared-by: project
; traits: loose-arity
; word: [A-Z_][A-Z0-9_]*\b|[\w:.-]+

(command_name (word) @use.call)
(variable_name) @use
(command name: (command_name) @_trap argument: (word) @use (#eq? @_trap "trap"))
(declaration_command "local" (variable_assignment name: (variable_name) @local))
