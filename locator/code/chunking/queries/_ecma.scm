; What JavaScript, TypeScript and TSX share.
; implicit-owners: prototype exports module this window globalThis

(comment) @comment
(decorator) @prefix

(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(method_definition name: (_) @name) @method

(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (generator_function)]) @function
(variable_declarator name: (identifier) @name value: (class)) @class
(pair key: [(property_identifier) (string)] @name value: [(function_expression) (arrow_function body: (statement_block))]) @method

(assignment_expression
  left: (member_expression object: (member_expression property: (_) @_prototype)) @path
  right: [(arrow_function) (function_expression) (generator_function)]
  (#eq? @_prototype "prototype")) @method
(assignment_expression
  left: [(member_expression) (identifier)] @path
  right: [(arrow_function) (function_expression) (generator_function)]
  (#not-eq? @path "module.exports")) @function
(assignment_expression
  left: (_) @_exports
  right: [(function_expression name: (_) @name) @function (class name: (_) @name) @class]
  (#eq? @_exports "module.exports"))
(return_statement (function_expression name: (_) @name) @function)

; A wrapped function, as in `memo(() => {...})`.
(export_statement
  (_ (variable_declarator
    name: (identifier) @name
    value: (call_expression arguments: (arguments [(arrow_function body: (statement_block)) (function_expression)]))) @function))
(export_statement (_ (variable_declarator name: (identifier) @name value: (_)) @constant))
(program
  [(lexical_declaration (variable_declarator name: (identifier) @name value: (_) @_value) @constant)
   (variable_declaration (variable_declarator name: (identifier) @name value: (_) @_value) @constant)]
  (#not-match? @_value "^(require[(]|await import[(]|[A-Za-z_]+[.][A-Za-z_.]+$)"))
(program
  (expression_statement (assignment_expression left: (member_expression) @path right: (_) @_value) @constant)
  (#match? @path "^(module[.])?exports[.]")
  (#not-match? @_value "^(require[(]|[A-Za-z_.]+$)"))

(expression_statement
  (call_expression
    function: (_) @_runner
    arguments: (arguments . [(string) (template_string)] @name [(arrow_function) (function_expression)]))
  (#match? @_runner "^(describe|context|suite|it|test)([.][a-z]+)?$")) @scope
