(comment) @comment

(function_definition name: (_) @name) @function
(program
  [(variable_assignment name: (variable_name) @name) @constant
   (declaration_command (variable_assignment name: (variable_name) @name)) @constant]
  (#match? @name "^[A-Z][A-Z0-9_]*$"))
